// Package join makes a machine a member of a fleet: its key, its credential, the
// centre's authority and the collector's config file.
//
// Each centre has a folder of its own in the data folder, and the config file is
// written last. So a join that is killed leaves the machine with its old centre
// or its new one, never with parts of both.
package join

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/jwt/v2"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/schema"
)

// Request is what a person has asked for, and what the machine has now.
type Request struct {
	Token   invite.Token
	DataDir string
	Config  *config.File
	// Typed holds settings for the config file. Rules on repositories are added to its own.
	Typed map[string][]string
	// Creds is the credentials file that the collector has now, if any.
	Creds string
	// Switch allows leaving another centre.
	Switch bool
}

// Plan is a join that nothing on this machine stands in the way of.
type Plan struct {
	Request
	folder centreFolder
	// id is empty if the machine has none yet.
	id string
	// isMember is set if Creds is from the token's centre, and leaving if the machine has another.
	isMember, leaving bool
	settings          map[string][]string
	edit              *config.Edit
}

// NewPlan checks the request against the machine. It writes nothing, and asks nobody.
func NewPlan(request Request) (*Plan, error) {
	for _, flag := range []string{"nats", "creds", "nats-ca"} {
		if config.Variable(flag) != "" {
			return nil, fmt.Errorf("%s would outrank the settings that join writes; unset it", config.VariableName(flag))
		}
	}
	claims, err := jwt.DecodeUserClaims(request.Token.JWT)
	if err != nil {
		return nil, err
	}
	p := &Plan{Request: request, folder: folderOf(request.DataDir, claims)}
	if err := p.findStanding(); err != nil {
		return nil, err
	}
	p.chooseSettings()
	if err := p.checkEarlierRules(); err != nil {
		return nil, err
	}
	p.edit, err = p.Config.With(p.settings)
	return p, err
}

// findStanding works out the machine's id, and whether it has a centre already.
func (p *Plan) findStanding() error {
	sentAs, fleetErr := collector.ReadID(p.DataDir, collector.Fleet)
	localID, _ := collector.ReadID(p.DataDir, collector.Local) // the same file, and so the same error
	if fleetErr != nil && !errors.Is(fleetErr, fs.ErrNotExist) {
		return fleetErr
	}
	credential, credsErr := bus.ReadCredential(p.Creds)
	if len(p.Typed["creds"]) > 0 && credsErr != nil {
		return credsErr
	}
	p.isMember = p.Creds == p.folder.creds() || credsErr == nil && folderOf(p.DataDir, credential.Claims) == p.folder

	// Rows are keyed by the id, so one that has been sent under is kept. The id of
	// "up" is kept too, since that may be the very centre that is joined.
	enrolledAs, _ := access.CollectorID(p.folder.creds())
	if enrolledAs == "" && p.isMember {
		enrolledAs, _ = access.CollectorID(p.Creds)
	}
	had := cmp.Or(sentAs, enrolledAs)
	p.id = cmp.Or(had, localID)
	if p.Token.Ephemeral {
		p.id = schema.EphemeralPrefix + p.Token.ID
	}
	if had != "" && (had != p.id || schema.IsEphemeral(had) != p.Token.Ephemeral) {
		return fmt.Errorf("%s belongs to the collector %q, and with this token its history would count twice\n"+
			"An ephemeral token is a collector of its own. Pass a new --data folder, and --since to leave out what was sent",
			p.DataDir, had)
	}

	// Leaving another centre must be asked for.
	urls := strings.Join(p.Config.Values("nats"), ",")
	_, folderErr := os.Stat(string(p.folder))
	var objection error
	switch {
	case p.isMember:
	case p.Creds != "" && credsErr != nil:
		objection = fmt.Errorf("this machine's centre can't be told: %w\nMend that, or pass --switch", credsErr)
	case p.Creds != "", urls != "" && urls != p.Token.URLs:
		objection = fmt.Errorf("this machine sends to another centre, as %s says; to leave that one, pass --switch", p.Config.Name)
	case sentAs != "" && folderErr != nil:
		objection = fmt.Errorf("this machine has sent to a centre as %q, with settings that are not in %s\n"+
			"If that was this centre, pass its credential with --creds. To leave another, pass --switch", sentAs, p.Config.Name)
	}
	p.leaving = objection != nil
	if p.Switch {
		return nil
	}
	return objection
}

func (p *Plan) chooseSettings() {
	p.settings = map[string][]string{}
	maps.Copy(p.settings, p.Typed)
	for _, flag := range []string{"include", "exclude"} {
		rules := p.Config.Values(flag)
		for _, rule := range p.Typed[flag] {
			if !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		}
		p.settings[flag] = rules
	}
	p.settings["nats"] = []string{p.Token.URLs}
	p.settings["creds"] = []string{p.folder.creds()}
	p.settings["nats-ca"] = nil
	if len(p.Token.Authority) > 0 {
		p.settings["nats-ca"] = []string{p.folder.authority()}
	}
	if p.Token.Team != "" {
		p.settings["team"] = []string{p.Token.Team}
	}
}

// checkEarlierRules keeps a first join from dropping rules that a collector had
// as flags, which the service that replaces it would not have.
func (p *Plan) checkEarlierRules() error {
	if p.Creds == p.folder.creds() || len(p.settings["include"])+len(p.settings["exclude"]) > 0 {
		return nil
	}
	earlier, _ := collector.ReadStatus(p.DataDir, collector.Fleet) // most machines have none
	var flags []string
	for _, rule := range earlier.Rules {
		flags = append(flags, "--"+rule.Kind+" "+rule.Pattern)
	}
	if len(flags) == 0 {
		return nil
	}
	return fmt.Errorf("the collector last ran with rules that are not in %s; give them to join too: %s",
		p.Config.Name, strings.Join(flags, " "))
}

// setting returns a flag's values as the collector will have them.
func (p *Plan) setting(flag string) string {
	values, changed := p.settings[flag]
	if !changed {
		values = p.Config.Values(flag)
	}
	return cmp.Or(config.Variable(flag), strings.Join(values, ", "))
}
