// Package hookinstall adds the guard to agents' settings and takes it out again,
// and leaves the rest of those files as it is.
package hookinstall

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
)

// Select returns the named agents, or with no names those that are present.
// Only agents that have settings in the target's scope count.
func Select(host agent.Host, all []*agent.Agent, names []string, target agent.HookTarget) ([]*agent.Agent, error) {
	var known []string
	var chosen []*agent.Agent
	for _, a := range all {
		if a.Hooks == nil || a.Hooks.Setup == nil || (Program{}).setup(host, a, target).File == "" {
			continue
		}
		known = append(known, a.Name)
		if slices.Contains(names, a.Name) || len(names) == 0 && a.IsPresent(host) {
			chosen = append(chosen, a)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the guard has no hook for %q in these settings; choose from %s", name, strings.Join(known, ", "))
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no agent has a folder in %s; name one of %s", host.Home, strings.Join(known, ", "))
	}
	return chosen, nil
}

// Change is an edit of one agent's settings that is yet to be applied.
type Change struct {
	// File is the path on the host of the settings or the plugin.
	File string
	// Notice is what the user must still do after installing, if anything.
	Notice string
	// Obstacles name the settings that will keep the guard from running.
	Obstacles []string

	// edits are applied in order.
	edits []*edit
}

// Install plans to have an agent run program, in place of any earlier guard.
func Install(host agent.Host, a *agent.Agent, program Program, target agent.HookTarget) (*Change, error) {
	setup := program.setup(host, a, target)
	c := &Change{File: setup.File, Notice: setup.Notice, Obstacles: setup.Obstacles}
	files := editor{host.Disk, target.Scope}
	var err error
	if setup.Format == agent.PluginHooks {
		c.edits, err = files.addPlugin(setup, program.request(a, target))
	} else {
		c.edits, err = files.setEntries(setup, program.owns)
	}
	return c, err
}

// Uninstall plans to take the guard out, and a file that holds nothing else.
func Uninstall(host agent.Host, a *agent.Agent, program Program, target agent.HookTarget) (*Change, error) {
	setup := program.setup(host, a, target)
	c := &Change{File: setup.File}
	files := editor{host.Disk, target.Scope}
	var err error
	if setup.Format == agent.PluginHooks {
		c.edits, err = files.removePlugin(setup)
	} else {
		setup.Entries = nil
		c.edits, err = files.setEntries(setup, program.owns)
	}
	return c, err
}

// Needed reports whether applying would change anything.
func (c *Change) Needed() bool { return slices.ContainsFunc(c.edits, (*edit).needed) }

// Drops reports whether applying would take the last mention of text out of a file.
func (c *Change) Drops(text string) bool {
	return slices.ContainsFunc(c.edits, func(e *edit) bool {
		return strings.Contains(e.before, text) && !strings.Contains(e.after, text)
	})
}

// Diff returns a unified diff that is safe for a terminal. It has no lines of
// context, as settings may hold keys.
func (c *Change) Diff() (string, error) {
	var all strings.Builder
	for _, e := range c.edits {
		diff, err := e.diff()
		if err != nil {
			return "", err
		}
		all.WriteString(diff)
	}
	return all.String(), nil
}

// Apply writes each file in one step. It keeps its owner.
func (c *Change) Apply() error {
	for _, e := range c.edits {
		if err := e.apply(); err != nil {
			return err
		}
		if e.ownsFolder && e.needed() && e.after == "" {
			_ = os.Remove(filepath.Dir(e.local)) // it stays while it holds anything
		}
	}
	return nil
}
