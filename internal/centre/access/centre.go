package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
)

const centreFile = "centre.json"

// Centre is how an administrator reaches a fleet's NATS servers.
type Centre struct {
	Keys Keys `json:"-"`
	// URLs has commas between the addresses.
	URLs string `json:"urls"`
	// PublicURLs are those for laptops, if they differ.
	PublicURLs string `json:"public_urls,omitempty"`
	// CAFile is empty if the system's certificates are trusted.
	CAFile string `json:"ca_file,omitempty"`
}

// Remember notes the addresses in the keys folder, for Keys.Centre. "up --fleet"
// does so at each start, which is how --data leads to it.
func (c Centre) Remember() (err error) {
	if c.CAFile != "" {
		if c.CAFile, err = filepath.Abs(c.CAFile); err != nil {
			return err
		}
	}
	data, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(c.Keys.path(centreFile), append(data, '\n'), 0o600)
}

// Centre returns what was last remembered. Its URLs are empty if nothing was.
func (k Keys) Centre() (Centre, error) {
	c := Centre{Keys: k}
	data, err := os.ReadFile(k.path(centreFile))
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s: %w; delete it, and pass --nats", k.path(centreFile), err)
	}
	return c, nil
}

// Dial connects to the centre's account, which owns the streams.
func (c Centre) Dial() (*nats.Conn, error) { return c.Keys.dial(IngestCreds, c.URLs, c.CAFile) }

// Upgrade gives the folder and the servers what joins and policies need, if the
// first release made them. No server needs a restart. It is safe to repeat, and
// reports whether it changed anything.
func (c Centre) Upgrade(ctx context.Context) (changed bool, err error) {
	streams, _, err := c.Keys.account(centre)
	if err != nil {
		return false, err
	}
	servers, err := c.Keys.reach(ctx, c.URLs, c.CAFile)
	if err != nil {
		return false, err
	}
	defer servers.close()
	desk, err := c.Keys.deskPublicKey()
	if err != nil {
		return false, err
	}
	// An import needs its export to be there first.
	exported, err := servers.complete(ctx, centre, exportServices)
	if err != nil {
		return false, fmt.Errorf("update the centre's account: %w", err)
	}
	imported, err := servers.complete(ctx, collectors, func(account *jwt.AccountClaims) bool {
		imported := importServices(account, streams.Subject)
		return admitDesk(account, desk) || imported
	})
	if err != nil {
		return false, fmt.Errorf("update the collectors' account: %w", err)
	}
	return exported || imported, nil
}

// complete signs and pushes an account, if add changes any copy of it.
func (s *servers) complete(ctx context.Context, name entity, add func(*jwt.AccountClaims) bool) (changed bool, err error) {
	local, _, err := s.keys.account(name)
	if err != nil {
		return false, err
	}
	copies, err := s.lookUp(ctx, name)
	if err != nil {
		return false, err
	}
	changed = add(local)
	for _, theirs := range copies {
		changed = add(theirs) || changed
	}
	if !changed {
		return false, nil
	}
	token, err := s.keys.amend(name, copies, func(account *jwt.AccountClaims) { add(account) })
	if err != nil {
		return false, err
	}
	_, err = push(ctx, s.conn, token, len(copies))
	return true, err
}
