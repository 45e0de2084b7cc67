// Package hookinstall adds the guard to agents' settings and takes it out again,
// and leaves the rest of those files as it is.
package hookinstall

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const maxSettingsBytes = 16 << 20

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
	// File is the path on the host.
	File string
	// Notice is what the user must still do after installing, if anything.
	Notice string
	// Obstacles name the settings that will keep the guard from running.
	Obstacles []string

	// local is the file on this machine, with links followed.
	local         string
	mode          fs.FileMode
	before, after string
}

// Install plans to have an agent run program, in place of any earlier guard.
func Install(host agent.Host, a *agent.Agent, program Program, target agent.HookTarget) (*Change, error) {
	return plan(host, program.setup(host, a, target), program, target.Scope)
}

// Uninstall plans to take the guard out, and a file that holds nothing else.
func Uninstall(host agent.Host, a *agent.Agent, program Program, target agent.HookTarget) (*Change, error) {
	setup := program.setup(host, a, target)
	return plan(host, agent.HookSetup{File: setup.File, Blank: setup.Blank}, program, target.Scope)
}

func plan(host agent.Host, setup agent.HookSetup, program Program, scope agent.HookScope) (*Change, error) {
	c := &Change{File: setup.File, Notice: setup.Notice, Obstacles: setup.Obstacles, mode: 0o600}
	if scope != agent.UserHooks {
		c.mode = 0o644 // other users' agents must read it
	}
	if err := c.read(host.Disk); err != nil {
		return nil, fmt.Errorf("%s: %w", c.File, disk.Cause(err))
	}
	blank, text := cmp.Or(setup.Blank, "{}\n"), c.before
	if strings.TrimSpace(text) == "" {
		text = blank
	}
	var err error
	c.after, err = withEntries(text, setup.Entries, program.owns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; mend the file and try again", c.File, err)
	}
	switch {
	case c.after == text:
		c.after = c.before
	case c.mode&0o200 == 0:
		return nil, fmt.Errorf("%s is read-only; make it writable and try again", c.File)
	case c.after == blank && !isLink(host.Disk, c.File):
		c.after = ""
	}
	return c, nil
}

func (c *Change) read(d disk.FS) error {
	info, err := d.Stat(c.File)
	if disk.IsMissing(err) {
		c.local, err = d.LocalToCreate(c.File)
		return err
	} else if err != nil {
		return err
	}
	data, err := d.ReadFile(c.File, maxSettingsBytes)
	if err != nil {
		return err
	}
	c.before, c.mode = string(data), info.Mode().Perm()
	target, err := d.Real(c.File)
	if err == nil {
		c.local, err = d.Local(target)
	}
	return err
}

func isLink(d disk.FS, file string) bool {
	entries, _ := d.ReadDir(paths.Parent(file)) // a missing folder holds no link
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == path.Base(file) && e.Type()&fs.ModeSymlink != 0
	})
}

// Needed reports whether applying would change anything.
func (c *Change) Needed() bool { return c.before != c.after }

// Drops reports whether applying would take the last mention of text out of the file.
func (c *Change) Drops(text string) bool {
	return strings.Contains(c.before, text) && !strings.Contains(c.after, text)
}

// Diff returns a unified diff that is safe for a terminal. It has no lines of
// context, as settings may hold keys.
func (c *Change) Diff() (string, error) {
	diff, err := udiff.ToUnified(c.File, c.File, c.before, udiff.Lines(c.before, c.after), 0)
	return safetext.Diff(diff), err
}

// Apply writes the file in one step. It keeps its owner.
func (c *Change) Apply() (err error) {
	switch {
	case !c.Needed():
	case c.after == "":
		err = os.Remove(c.local)
	default:
		err = atomicfile.WriteForOwner(c.local, []byte(c.after), c.mode)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, disk.Cause(err))
	}
	return nil
}
