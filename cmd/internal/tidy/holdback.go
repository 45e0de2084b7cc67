package tidy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skilltail/skilltail/cmd/internal/doctor"
	"github.com/skilltail/skilltail/cmd/internal/jsonedit"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// A file or a skills root with these endings is read by no agent.
const (
	offFileSuffix = ".off"
	offRootSuffix = "-off"
)

// restriction is what a change is meant to do to a copy.
type restriction struct {
	installation
	effect agent.Standing
}

// holdBack plans the effect in each of the agents, by its own switch. A copy that
// no switch can turn off alone is set aside.
func (c *change) holdBack(s *doctor.Skill, agents []string, effect agent.Standing) error {
	if s.Scope == schema.ScopeManaged {
		return errInapplicable
	}
	var unswitched []installation
	for _, in := range c.library.installationsOf(s, agents) {
		way, found := c.library.switchFor(in, effect)
		switch {
		case reach(in.Standing) <= reach(effect):
		case found:
			if err := c.flip(s, way); err != nil {
				return err
			}
			c.note(way.Setting + " in " + in.agent.Title)
			if way.Form == agent.SetFrontmatter && !isTeams(s) {
				c.note("an update of the skill may revert it")
			}
			c.heldBack = append(c.heldBack, restriction{in, effect})
		case effect == agent.Disabled:
			c.note(in.agent.Title + " has no setting for this copy alone")
			unswitched = append(unswitched, in)
		default:
			return errInapplicable
		}
	}
	return c.setAside(s, unswitched)
}

func (l *Library) switchFor(in installation, effect agent.Standing) (agent.Switch, bool) {
	if in.agent.Switches == nil {
		return agent.Switch{}, false
	}
	place := agent.Place{Cwd: l.report.Dir, RepoRoot: l.report.Repo}
	skill := agent.Installed{Key: in.Key, Dir: in.Dir, Real: in.Real, Scope: in.Scope}
	for _, way := range in.agent.Switches(l.machine.Host, place, skill) {
		if way.Effect == effect && (!way.ByName || !l.hasNamesake(in)) {
			return way, true
		}
	}
	return agent.Switch{}, false
}

// setAside moves a link out of its skills root, which leaves what it leads to
// alone. In a real folder it renames the instructions, as other skills may need the rest.
func (c *change) setAside(s *doctor.Skill, copies []installation) error {
	for _, in := range copies {
		if in.Scope == schema.ScopeManaged {
			return errInapplicable
		}
		from, to, how := s.File, s.File+offFileSuffix, "renames its file, for every agent and project"
		if _, _, isLink := c.library.machine.Host.Disk.Link(in.Dir); isLink && in.HasFolder() {
			for _, root := range in.inventory.Roots {
				if rel, inside := paths.Within(root.Dir, in.Dir); inside && rel != "." {
					from, to, how = in.Dir, paths.Join(root.Dir+offRootSuffix, rel), "moves its link aside, for every project"
					break
				}
			}
		}
		if err := c.move(from, to); err != nil {
			return err
		}
		if in.InRepository() {
			how = "sets it aside in the repository's working tree"
		}
		c.note(how)
		if in.Scope == schema.ScopePlugin {
			c.note("an update of the skill may revert it")
		}
		c.heldBack = append(c.heldBack, restriction{in, agent.Disabled})
	}
	return nil
}

func (c *change) flip(s *doctor.Skill, way agent.Switch) error {
	switch way.Form {
	case agent.SetFrontmatter:
		return c.rewrite(s.File, shared, func(text string) (string, error) { return setField(text, way.Setting, way.Value) })
	case agent.AppendTOML:
		return c.rewrite(way.File, private, func(text string) (string, error) { return appendTOML(text, way.Value) })
	}
	return c.rewrite(way.File, private, func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			text = "{}\n"
		}
		var settings jsonedit.Document
		err := settings.Load(text)
		if err == nil && way.Form == agent.ListInJSON {
			err = settings.Include(way.Keys, way.Value)
		} else if err == nil {
			err = settings.Set(way.Keys, way.Value)
		}
		return settings.Text, err
	})
}

func appendTOML(text, lines string) (string, error) {
	newline := newlineOf(text)
	lines = strings.ReplaceAll(lines, "\n", newline)
	if strings.HasSuffix(text, lines) {
		return text, nil
	}
	if text != "" {
		text = strings.TrimSuffix(text, newline) + newline + newline
	}
	text += lines
	err := toml.Unmarshal(disk.PlainText([]byte(text)), new(map[string]any))
	if bad, isSyntax := errors.AsType[toml.ParseError](err); isSyntax {
		return "", fmt.Errorf("line %d: %s", bad.Position.Line, bad.Message)
	}
	return text, err
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (c *change) note(how string) {
	if !slices.Contains(c.notes, how) {
		c.notes = append(c.notes, how)
	}
}
