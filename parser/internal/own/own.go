// Package own makes an agent from a team's declaration, and reads the format
// that such an agent writes. docs/own-agents.md describes both.
package own

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/schema"
)

// Declaration is agents.Own, which documents the fields.
type Declaration struct {
	Name           string
	Transcripts    string
	Skills         []string
	LoadsByReading bool
}

// namePattern is narrow because the name leaves the machine, and stands in keys and commands.
var namePattern = pattern(`^[a-z][a-z0-9-]{0,31}$`)

// pattern compiles at the first use, so that the hook starts no later.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// New returns the declared agent, or says what is wrong with the declaration.
func New(d Declaration) (*agent.Agent, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	d.Skills = slices.Clone(d.Skills)
	return &agent.Agent{
		Name:           d.Name,
		Title:          d.Name,
		Declared:       true,
		Locations:      d.locations,
		Recognizes:     d.recognizes,
		NewParser:      func(agent.Host, string) agent.Parser { return &parser{name: d.Name} },
		Layout:         d.layout,
		Precedence:     "The earliest of these folders wins: " + safetext.Line(strings.Join(d.Skills, ", ")) + ".",
		LoadsByReading: d.LoadsByReading,
	}, nil
}

func (d Declaration) check() error {
	switch {
	case !namePattern().MatchString(d.Name):
		return errors.New("the name must be 1 to 32 lower-case letters, digits and hyphens, and start with a letter")
	case d.Name == "unknown":
		return errors.New("the name stands for records of no agent; choose another")
	case len(d.Skills) == 0:
		return errors.New("it has no skills folders; list them, the winner first")
	case d.Transcripts != "" && !isAnchored(d.Transcripts):
		return errors.New("the transcripts' folder must be absolute, or start with ~/")
	}
	for _, dir := range append([]string{d.Transcripts}, d.Skills...) {
		if strings.ContainsAny(dir, "*?$") || strings.HasPrefix(dir, "%") || strings.HasPrefix(dir, "~") && !isAnchored(dir) {
			return fmt.Errorf("%q is no plain folder; only a leading ~/ is expanded", safetext.Cut(dir, 160))
		}
	}
	if slices.Contains(d.Skills, "") {
		return errors.New("a skills folder is empty; write its path")
	}
	return nil
}

// isAnchored reports whether a path means the same in every repository.
func isAnchored(dir string) bool {
	return paths.IsAbs(dir) || strings.HasPrefix(dir, "~/") || strings.HasPrefix(dir, `~\`)
}

// resolve takes either kind of slash, since one config file may serve several systems.
func resolve(base, home, dir string) string {
	return paths.ResolveHome(base, home, strings.ReplaceAll(dir, `\`, "/"))
}

func (d Declaration) locations(host agent.Host) []agent.Location {
	if d.Transcripts == "" {
		return nil
	}
	files := []agent.FilePattern{{Glob: "**/*.jsonl", Format: agent.Lines}}
	return []agent.Location{{Dir: resolve(host.Home, host.Home, d.Transcripts), Files: files}}
}

// recognizes takes any version, so that the parser can say what is wrong with it.
func (d Declaration) recognizes(record jsonl.Value) bool {
	return record.Get("skilltail").Exists() && record.Get("agent").Is(d.Name)
}

func (d Declaration) layout(host agent.Host, place agent.Place) agent.Layout {
	layout := agent.Layout{ByDeclaredName: true}
	for _, declared := range d.Skills {
		base := place.RepoRoot
		if isAnchored(declared) {
			base = host.Home
		}
		dir := resolve(base, host.Home, declared)
		if dir != "" && !slices.ContainsFunc(layout.Roots, func(r agent.Root) bool { return r.Dir == dir }) {
			layout.Roots = append(layout.Roots, rootAt(dir, host.Home, place.RepoRoot))
		}
	}
	return layout
}

// rootAt gives a root its scope by where it lies.
func rootAt(dir, home, repoRoot string) agent.Root {
	_, inRepo := paths.Within(repoRoot, dir)
	_, inHome := paths.Within(home, dir)
	_, repoHoldsHome := paths.Within(repoRoot, home)
	switch {
	case inRepo && !repoHoldsHome:
		return agent.Root{Dir: dir, Scope: schema.ScopeProject, Base: repoRoot}
	case inHome:
		return agent.Root{Dir: dir, Scope: schema.ScopePersonal}
	}
	return agent.Root{Dir: dir, Scope: schema.ScopeManaged}
}
