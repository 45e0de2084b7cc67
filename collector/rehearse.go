package collector

import (
	"context"
	"errors"
	"os"
	"strings"
)

// Rehearse does what Flush would, on a private copy of the collector's state,
// and leaves the data folder as it is. The real collector may be running.
// It logs what each rule on repositories has matched.
func Rehearse(ctx context.Context, config Config, publisher Publisher) error {
	if config.DataDir == "" {
		return errNoDataDir
	}

	// Copy the state.
	scratch, err := os.MkdirTemp("", "skilltail-dry-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	options := config.options()
	hasIdentity, err := options.Destination.folder(config.DataDir).CopyTo(scratch)
	if err != nil {
		return err
	}
	if !hasIdentity && config.Logger != nil {
		config.Logger.Info("this collector has no key yet, so its pseudonym and hashes will differ from those shown")
	}

	// Run on the copy, but with the real hook's log, and name the real folder in errors.
	dataDir := config.DataDir
	options.PollOnly = true
	config.DataDir, config.Options = scratch, &options
	c, err := open(config, dataDir)
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), scratch, dataDir))
	}
	err = c.Flush(ctx, publisher)
	if err == nil {
		logRulings(c.log, c.Status())
	}
	return errors.Join(err, c.Close())
}
