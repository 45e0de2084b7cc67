package join

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/jwt/v2"
)

// centreFolder holds what a machine has for one centre.
type centreFolder string

// folderOf names a centre by the account that its users are in, which stays when
// its address or its authority changes.
func folderOf(dataDir string, user *jwt.UserClaims) centreFolder {
	return centreFolder(filepath.Join(dataDir, "centres", shortDigest(cmp.Or(user.IssuerAccount, user.Issuer))))
}

func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

func (f centreFolder) key() string       { return filepath.Join(string(f), "machine.key") }
func (f centreFolder) creds() string     { return filepath.Join(string(f), "collector.creds") }
func (f centreFolder) authority() string { return filepath.Join(string(f), "ca.pem") }

// claim is one join's hold on a centre's folder.
type claim struct {
	lock *flock.Flock
	// made lists the files and folders that were not there before, the outermost first.
	made []string
}

// take makes the folder, and waits for any other join in it. It does so only once.
func (c *claim) take(ctx context.Context, folder centreFolder) error {
	if c.lock != nil {
		return nil
	}
	name := filepath.Join(string(folder), "lock")
	for path := name; isMissing(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		c.made = slices.Insert(c.made, 0, path)
	}
	if err := os.MkdirAll(string(folder), 0o700); err != nil {
		return err
	}
	c.lock = flock.New(name)
	_, err := c.lock.TryLockContext(ctx, 50*time.Millisecond)
	return err
}

func (c *claim) release() {
	if c.lock != nil {
		_ = c.lock.Close() // the end of the process releases it too
	}
}

// undo removes what was made. A folder that others have written to stays.
func (c *claim) undo() {
	c.release()
	for _, path := range slices.Backward(c.made) {
		_ = os.Remove(path)
	}
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
