package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/schema"
)

// maxSubscriptions bounds what one collector can make every node remember. It
// needs one, for its acknowledgements.
const maxSubscriptions = 8

// Enroll writes a new credential for a collector to the file out, which it
// replaces only if that is a credential of the same collector. It needs no
// server. Earlier credentials of the id work until Revoke.
func (k Keys) Enroll(id, out string) error {
	if _, err := schema.CollectorOf(schema.Subject(id)); err != nil {
		return fmt.Errorf("%q can't be a collector's id: use 1 to 64 letters, digits, - or _", id)
	}
	if _, err := os.Lstat(out); err == nil {
		if owner, _ := CollectorID(out); owner != id {
			return fmt.Errorf("%s exists, and is not a credential of %s; name another file", out, id)
		}
	}
	public, creds, err := k.issue(collectors, id, jwt.Permissions{
		Pub: jwt.Permission{Allow: []string{schema.Subject(id)}},
		Sub: jwt.Permission{Allow: []string{bus.InboxPrefix(id) + ".>"}},
	})
	if err != nil {
		return err
	}
	// The ledger comes first: a credential that it lacks could not be revoked.
	if err := k.record(id, public); err != nil {
		return err
	}
	return atomicfile.Write(out, creds, 0o600)
}

// CollectorID returns the id of the collector that a credentials file is for.
func CollectorID(credsFile string) (string, error) {
	credential, err := bus.ReadCredential(credsFile)
	if err != nil {
		return "", err
	}
	claims := credential.Claims
	if !slices.Equal(claims.Pub.Allow, []string{schema.Subject(claims.Name)}) {
		return "", fmt.Errorf(`%s is not a collector's credential; get one from "skilltail enroll ID"`, credsFile)
	}
	return schema.CollectorOf(claims.Pub.Allow[0])
}

// record appends a line to the ledger: id, public key and time.
func (k Keys) record(id, public string) error {
	unlock, err := k.lock()
	if err != nil {
		return err
	}
	defer unlock()
	file, err := os.OpenFile(k.path(ledgerFile), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	line := fmt.Sprintf("%s\t%s\t%s\n", id, public, time.Now().UTC().Format(time.RFC3339))
	if endsMidLine(file) {
		line = "\n" + line
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Sync(), file.Close())
}

func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}

// issuedTo returns the public key of every credential that an id was given.
func (k Keys) issuedTo(id string) ([]string, error) {
	data, err := os.ReadFile(k.path(ledgerFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var keys []string
	for i, line := range strings.Split(string(data), "\n") {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] != id {
			continue
		}
		if len(fields) < 2 || !nkeys.IsValidPublicUserKey(fields[1]) {
			return nil, fmt.Errorf("%s:%d: no public key follows the id; restore the line from a backup, or delete it if that enrolment failed", k.path(ledgerFile), i+1)
		}
		keys = append(keys, fields[1])
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%q was never enrolled; %s lists the ids", id, k.path(ledgerFile))
	}
	return keys, nil
}
