package access

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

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
	creds, err := k.credential(id)
	if err != nil {
		return err
	}
	return atomicfile.Write(out, creds, 0o600)
}

// credential returns the content of a new credentials file for a valid id.
func (k Keys) credential(id string) ([]byte, error) {
	eventsOnly := collectorRights(id)
	eventsOnly.Pub.Allow = []string{schema.Subject(id)}
	public, creds, err := k.issue(collectors, id, eventsOnly)
	if err != nil {
		return nil, err
	}
	wider, err := k.signUser(collectors, newUser(collectors, public, id, collectorRights(id)))
	if err != nil {
		return nil, err
	}
	// The ledger comes first: a credential that it lacks could not be revoked.
	if err := k.Record(id, public); err != nil {
		return nil, err
	}
	return append(creds, bus.WiderJWTMark+wider+"\n"...), nil
}

// CollectorID returns the id of the collector that a credentials file is for.
func CollectorID(credsFile string) (string, error) {
	credential, err := bus.ReadCredential(credsFile)
	if err != nil {
		return "", err
	}
	claims := credential.Claims
	if !credential.Scoped() && !claims.Pub.Allow.Contains(schema.Subject(claims.Name)) {
		return "", fmt.Errorf(`%s is not a collector's credential; get one from "skilltail enroll ID"`, credsFile)
	}
	return schema.CollectorOf(schema.Subject(claims.Name))
}

// Record appends a line to the ledger, from which Revoke takes an id's keys.
func (k Keys) Record(id, public string) error {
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
		return nil, fmt.Errorf(`%q was never enrolled; %s and "skilltail invite machines" list the ids`, id, k.path(ledgerFile))
	}
	return keys, nil
}

// Issued returns the public keys in the ledger, by id. An id whose line is
// damaged is there too, since it may have a credential.
func (k Keys) Issued() (map[string][]string, error) {
	data, err := os.ReadFile(k.path(ledgerFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	issued := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		id, rest, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
		key, _, _ := strings.Cut(rest, " ")
		if _, err := schema.CollectorOf(schema.Subject(id)); err == nil {
			issued[id] = append(issued[id], key)
		}
	}
	return issued, nil
}
