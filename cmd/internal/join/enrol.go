package join

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
)

// Member is what a machine has joined as.
type Member struct {
	ID string
	// Notes are what its owner should know besides.
	Notes []string
}

// Apply gets the credential, and saves it with the settings. It keeps trying an
// unreachable centre for as long as patience. Its error says what was changed.
func (p *Plan) Apply(ctx context.Context, patience time.Duration) (Member, error) {
	var hold claim
	defer hold.release()
	wasKeyless := isMissing(p.folder.key())
	enrolment, asked, err := p.ask(ctx, &hold, patience)

	// The desk doesn't give out an id that "enroll" has, but that credential serves.
	if (errors.Is(err, invite.ErrIDTaken) || errors.Is(err, invite.ErrMachineRevoked)) && p.holdsWorkingCredential() {
		enrolment = invite.Enrolment{ID: p.id}
		enrolment.Creds, err = os.ReadFile(p.Creds)
	}
	if errors.Is(err, invite.ErrIDTaken) && p.isCentresOwnFolder() {
		hold.undo()
		return Member{}, fmt.Errorf(`this is the centre's own machine, and needs no token: "skilltail up --fleet" sends its sessions and fetches its policy
To guard it, run "skilltail hook install". If the centre has moved to a cluster, run "skilltail enroll %s" with
the cluster's keys, and pass that file to join with --creds. Nothing was changed`, p.id)
	}
	switch {
	case err == nil:
	case asked > 0 && len(hold.made) > 0 && !isRefusal(err):
		return Member{}, fmt.Errorf("%w\nThe centre may have taken this machine's key, so %s is kept for the next try. Nothing else was changed",
			err, p.folder.key())
	case p.isMember:
		hold.undo()
		return Member{}, fmt.Errorf("%w\nNothing was changed: this machine has joined before", err)
	default:
		hold.undo()
		return Member{}, fmt.Errorf("%w\nNothing was changed", err)
	}

	err = hold.take(ctx, p.folder)
	if err == nil {
		err = p.save(enrolment)
	}
	if err != nil {
		return Member{}, fmt.Errorf("%w\nMend that and run this again, which takes no further use of the token", err)
	}
	member := Member{ID: enrolment.ID}
	if p.isMember && wasKeyless && p.id == "" {
		member.Notes = append(member.Notes, "This machine's earlier id was lost, so what it sent before will count twice. "+
			`Ask your administrator to run "skilltail erase" for the old id.`)
	}
	if credential, err := bus.ReadCredential(p.folder.creds()); err == nil && !credential.MayAskForPolicy() {
		member.Notes = append(member.Notes, fmt.Sprintf("It keeps its credential, which can't ask for a policy. "+
			`For one that can, ask your administrator to run "skilltail enroll %s", and pass that to join with --creds.`, member.ID))
	}
	if p.leaving {
		member.Notes = append(member.Notes, "What the other centre has had is not sent again. "+
			`To send it here too, stop the collector and run "skilltail collect --once --resend".`)
	}
	return member, nil
}

// errKeyChanged means that another join on this machine saved its key first.
var errKeyChanged = errors.New("another join has made this machine's key")

// ask returns the centre's answer, and how many requests carried the machine's key.
func (p *Plan) ask(ctx context.Context, hold *claim, patience time.Duration) (_ invite.Enrolment, asked int, err error) {
	machine := invite.Machine{Patience: patience}
	if !p.Token.Ephemeral {
		var public string
		if machine.Seed, public, err = p.readOrMakeKey(); err != nil {
			return invite.Enrolment{}, 0, err
		}
		machine.ID = cmp.Or(p.id, shortDigest(public))
		machine.BeforeAsking = func() error {
			if err := p.saveKey(ctx, hold, machine.Seed); err != nil {
				return err
			}
			asked++
			return nil
		}
	}
	enrolment, err := p.Token.Join(ctx, machine)
	if errors.Is(err, errKeyChanged) {
		hold.made = nil
		return p.ask(ctx, hold, patience)
	}
	return enrolment, asked, err
}

func (p *Plan) readOrMakeKey() (seed []byte, public string, err error) {
	seed, err = os.ReadFile(p.folder.key())
	if errors.Is(err, fs.ErrNotExist) {
		seed, err = invite.NewSeed()
	}
	if err != nil {
		return nil, "", err
	}
	key, err := nkeys.FromSeed(seed)
	if err != nil {
		return nil, "", fmt.Errorf("%s is damaged; restore it from a backup, or delete it", p.folder.key())
	}
	public, err = key.PublicKey()
	return seed, public, err
}

// saveKey must come before the request: an id belongs to the first key that asks
// for it, also if the answer is lost.
func (p *Plan) saveKey(ctx context.Context, hold *claim, seed []byte) error {
	if err := hold.take(ctx, p.folder); err != nil {
		return err
	}
	saved, err := os.ReadFile(p.folder.key())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		hold.made = append(hold.made, p.folder.key())
		return writeSecret(p.folder.key(), seed)
	case err == nil && !bytes.Equal(saved, seed):
		return errKeyChanged
	}
	return err
}

// holdsWorkingCredential reports whether the centre takes Creds, for the machine's id.
func (p *Plan) holdsWorkingCredential() bool {
	owner, idErr := access.CollectorID(p.Creds)
	options, err := bus.Security{CredsFile: p.Creds}.Options()
	if !p.isMember || idErr != nil || err != nil || owner != p.id {
		return false
	}
	conn, err := bus.Dial(p.Token.URLs, slog.New(slog.DiscardHandler), append(options, nats.Secure(p.Token.Trust()))...)
	if err != nil {
		return false
	}
	conn.Close()
	return true
}

// isCentresOwnFolder reports whether "up --fleet" made the token's keys in the data folder.
func (p *Plan) isCentresOwnFolder() bool {
	signer, keysErr := access.Keys(filepath.Join(p.DataDir, "keys")).Signer()
	claims, tokenErr := jwt.DecodeUserClaims(p.Token.JWT)
	return keysErr == nil && tokenErr == nil && signer.Account == claims.Issuer
}

// isRefusal reports whether the centre has said no.
func isRefusal(err error) bool {
	refusals := []error{
		invite.ErrSpent, invite.ErrExpired, invite.ErrRevoked, invite.ErrUnknown,
		invite.ErrIDTaken, invite.ErrMachineRevoked, invite.ErrBadRequest,
	}
	return slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}

func (p *Plan) save(enrolment invite.Enrolment) error {
	if err := writeSecret(p.folder.creds(), enrolment.Creds); err != nil {
		return err
	}
	if authority := p.Token.AuthorityPEM(); authority != nil {
		if err := writeSecret(p.folder.authority(), authority); err != nil {
			return err
		}
	}

	// A machine that joins again stays in the team that the centre has for it.
	if enrolment.Team != "" && enrolment.Team != p.Token.Team {
		p.settings["team"] = []string{enrolment.Team}
	}
	edit, err := p.Config.With(p.settings)
	if err != nil {
		return err
	}
	return edit.Save()
}

func writeSecret(name string, data []byte) error {
	if err := atomicfile.Write(name, data, 0o600); err != nil {
		return fmt.Errorf("%s: %w", name, disk.Cause(err))
	}
	return nil
}

// Centre says how the machine reaches the centre, once Apply has succeeded.
func (p *Plan) Centre() collector.NATS {
	centre := collector.NATS{URL: p.Token.URLs, CredsFile: p.folder.creds()}
	if len(p.Token.Authority) > 0 {
		centre.CAFile = p.folder.authority()
	}
	return centre
}
