package collector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Rehearse does what Flush would, on a private copy of the collector's state,
// and leaves the data folder as it is. The real collector may be running.
func Rehearse(ctx context.Context, config Config, publisher Publisher) error {
	scratch, err := os.MkdirTemp("", "skilltail-dry-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options := config.options()
	dir := options.Destination.folder("")
	for _, name := range []string{identityFile, dir + anchorsSuffix, dir + revisionsSuffix, filepath.Join(dir, stateFile)} {
		err := copySettled(filepath.Join(config.DataDir, name), filepath.Join(scratch, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err != nil && name == identityFile && config.Logger != nil {
			config.Logger.Info("this collector has no key yet, so its pseudonym and hashes will differ from those shown")
		}
	}
	dataDir := config.DataDir
	options.PollOnly = true
	config.DataDir, config.Options = scratch, &options
	c, err := open(config, dataDir)
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), scratch, dataDir))
	}
	return errors.Join(c.Flush(ctx, publisher), c.Close())
}

// copySettled copies a file until it has not changed meanwhile.
func copySettled(from, to string) error {
	for range 20 {
		before, err := os.Stat(from)
		if err == nil {
			err = copyFile(from, to)
		}
		if err != nil {
			return err
		}
		if after, err := os.Stat(from); err != nil || after.ModTime().Equal(before.ModTime()) {
			return err
		}
	}
	return fmt.Errorf("%s keeps changing; try again when the collector has caught up", from)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
