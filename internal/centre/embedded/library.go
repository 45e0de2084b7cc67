package embedded

import (
	"archive/tar"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/klauspost/compress/gzip"
)

const (
	// LibraryVariable names the environment variable that overrides the cache.
	LibraryVariable = "CHDB_LIB_PATH"

	// libraryVersion is pinned because running the library as a server is an
	// unusual use of it. The tests of this package must pass before it moves.
	libraryVersion = "26.7.3-stable.1"
	libraryFile    = "libchdb.so"
	useOwnServer   = "pass --clickhouse DSN to use a ClickHouse server of your own"
)

// release is the npm package that holds the engine for one platform.
type release struct {
	platform string
	// integrity is the tarball's checksum, as `npm view SPEC dist.integrity`
	// prints it. Where it is empty, only npm's check against the registry's own
	// checksum applies, and the user is told so.
	integrity string
}

func (r release) spec() string { return "@chdb/lib-" + r.platform + "@" + libraryVersion }

func releaseFor(goos, goarch string) (release, error) {
	switch goos + "/" + goarch {
	case "linux/amd64":
		return release{"linux-x64-gnu", "sha512-XP97mMqnc5tZpKQywR8N7cLTsHNiTmHr30pC5mzo3jWmukjKn2IBa60c2B/gWUNcuFjOMjWoorQICCqBVj5wpw=="}, nil
	case "linux/arm64":
		return release{platform: "linux-arm64-gnu"}, nil
	case "darwin/arm64":
		return release{platform: "darwin-arm64"}, nil
	case "darwin/amd64":
		return release{platform: "darwin-x64"}, nil
	}
	return release{}, fmt.Errorf("the ClickHouse engine has no build for %s/%s; %s", goos, goarch, useOwnServer)
}

// Library returns the path of the ClickHouse engine's shared library: the one
// that CHDB_LIB_PATH names, else the cached one, which it first fetches with
// the user's npm if need be. Any number of processes may call it at once.
func Library(ctx context.Context, progress io.Writer) (string, error) {
	rel, err := releaseFor(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return "", err
	}
	if path := os.Getenv(LibraryVariable); path != "" {
		if !isFile(path) {
			return "", fmt.Errorf("%s is %s, which is not a file; point it at %s, or unset it", LibraryVariable, path, libraryFile)
		}
		return filepath.Abs(path)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder to keep the ClickHouse engine in: %w; set %s", err, LibraryVariable)
	}
	path := filepath.Join(cache, "skilltail", "chdb-"+libraryVersion+"-"+rel.platform, libraryFile)
	if isFile(path) {
		return path, nil
	}
	if err := rel.fetch(ctx, path, progress); err != nil {
		return "", fmt.Errorf("fetch the ClickHouse engine: %w\nWithout fetching: set %s to the %s of the npm package %s, or %s",
			err, LibraryVariable, libraryFile, rel.spec(), useOwnServer)
	}
	return path, nil
}

func (r release) fetch(ctx context.Context, path string, progress io.Writer) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "fetch.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		fmt.Fprintln(progress, "Waiting for another skilltail to fetch the ClickHouse engine...")
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	defer lock.Close()
	if isFile(path) {
		return nil
	}

	// The name is fixed, so that the next fetch clears what a killed one left.
	scratch := filepath.Join(dir, "partial")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	fmt.Fprintf(progress, "Fetching the ClickHouse engine with npm, once (about 180 MB), into %s...\n", dir)
	tarball, err := r.pack(ctx, scratch)
	if err != nil {
		return err
	}
	if r.integrity == "" {
		fmt.Fprintf(progress, "No checksum is pinned for %s: only npm has verified it.\n", r.spec())
	} else if err := verify(tarball, r.integrity); err != nil {
		return err
	}
	fmt.Fprintln(progress, "Unpacking it...")
	unpacked := filepath.Join(scratch, libraryFile)
	if err := unpack(tarball, unpacked); err != nil {
		return fmt.Errorf("unpack %s: %w", r.spec(), err)
	}
	return os.Rename(unpacked, path)
}

func (r release) pack(ctx context.Context, dir string) (tarball string, err error) {
	npm := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--loglevel=error", r.spec())
	npm.Dir = dir
	npm.WaitDelay = time.Second
	if out, err := npm.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("npm is not installed")
	} else if err != nil {
		return "", fmt.Errorf("npm pack %s: %w\n%s", r.spec(), err, lastLines(out))
	}
	return filepath.Join(dir, "chdb-lib-"+r.platform+"-"+libraryVersion+".tgz"), nil
}

func verify(path, integrity string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha512.New()
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if got := "sha512-" + base64.StdEncoding.EncodeToString(digest.Sum(nil)); got != integrity {
		return fmt.Errorf("the package has checksum %s, not the pinned %s; check which registry npm uses", got, integrity)
	}
	return nil
}

func unpack(tarball, target string) error {
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("it holds no %s", libraryFile)
		} else if err != nil {
			return err
		}
		if header.Name != "package/"+libraryFile {
			continue
		}
		out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, archive)
		return errors.Join(err, out.Sync(), out.Close())
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
