package try

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/schema"
)

// install makes t.after: the machine as it would be with the source installed.
// The disk is not written to.
func (t *Trial) install() error {
	t.at = paths.Join(t.before.Host.Home, ".skilltail-try", t.source.name)
	host := t.before.Host
	host.Disk = host.Disk.WithOverlay(t.at, t.source.disk, nil)

	// Find what each agent could take as plugins.
	plugins := map[*agent.Agent][]agent.Plugin{}
	for _, a := range t.options.Agents {
		if a.PluginsIn != nil && t.options.As == AsOffered && !t.source.isOneSkill {
			plugins[a] = t.localPlugins(a.PluginsIn(host, t.at))
		}
	}

	// The other agents get the skills' folders.
	t.found = t.source.skillFolders(t.before.Report)
	links := map[string]string{}
	agents := slices.Clone(t.before.Agents)
	var examined []*agent.Agent
	for _, a := range t.options.Agents {
		installed := AgentReport{Agent: a.Name, Plugins: []string{}, title: a.Title}
		changed := a
		if len(plugins[a]) > 0 {
			changed = t.withPlugins(a, plugins[a])
			for _, p := range plugins[a] {
				installed.Plugins = append(installed.Plugins, p.Name)
			}
		} else {
			installed.Folder = t.skillsFolder(a)
			if installed.Folder == "" {
				return fmt.Errorf("%s has no %s skills folder in %s; name the project with --project DIR",
					a.Title, t.options.Into, safetext.Line(t.options.Project))
			}
			t.linkFolders(links, installed.Folder)
		}
		agents[slices.Index(agents, a)] = changed
		examined = append(examined, changed)
		t.report.Agents = append(t.report.Agents, installed)
	}
	host.Disk = host.Disk.WithOverlay(t.at, t.source.disk, links)

	// A policy is the same on both machines, and so is what is wrong with the installed skills.
	var err error
	if t.after, err = transcript.NewMachine(host, agents, "", t.reportIfNew); err != nil {
		return err
	}
	t.after.Policies = t.before.Policies
	t.after.World.Policy = t.before.World.Policy
	t.after.Agents = examined
	return nil
}

func (t *Trial) reportIfNew(f fault.Fault) {
	if rel, isNew := paths.Within(t.at, f.File); isNew {
		f.File = t.source.describe(rel)
		t.before.Report(f)
	}
}

// localPlugins notes those that the source only points to, and returns the others.
func (t *Trial) localPlugins(plugins []agent.Plugin) (local []agent.Plugin) {
	for _, p := range plugins {
		if len(p.Roots) > 0 {
			local = append(local, p)
		} else if !slices.Contains(t.report.PluginsElsewhere, p.Name) {
			t.report.PluginsElsewhere = append(t.report.PluginsElsewhere, p.Name)
		}
	}
	return local
}

// withPlugins returns an agent that finds the plugins after those that it has. One
// that is installed under the same name gives way, as in an update.
func (t *Trial) withPlugins(a *agent.Agent, plugins []agent.Plugin) *agent.Agent {
	var added []agent.Root
	for _, p := range plugins {
		added = append(added, p.Roots...)
	}
	isUpdated := func(root agent.Root) bool {
		prefix := root.Prefix + root.ClashPrefix
		return prefix != "" && slices.ContainsFunc(added, func(r agent.Root) bool { return r.Prefix+r.ClashPrefix == prefix })
	}
	changed := *a
	changed.Layout = func(host agent.Host, place agent.Place) agent.Layout {
		layout := a.Layout(host, place)
		if _, inProject := paths.Within(t.options.Project, place.Cwd); t.options.Into == schema.ScopeProject && !inProject {
			return layout
		}
		var above, below []agent.Root
		for _, root := range slices.Concat(slices.DeleteFunc(layout.Roots, isUpdated), added) {
			if root.BelowBundled {
				below = append(below, root)
			} else {
				above = append(above, root)
			}
		}
		layout.Roots = slices.Concat(above, below)
		return layout
	}
	return &changed
}

// skillsFolder returns the agent's first folder of the chosen scope, or "".
func (t *Trial) skillsFolder(a *agent.Agent) string {
	for _, root := range t.before.Skills.Inventory(a, t.options.Project, nil).Roots {
		isChosen := root.Scope == schema.ScopePersonal
		if t.options.Into == schema.ScopeProject {
			isChosen = root.Base == t.options.Project
		}
		if isChosen && !root.Commands {
			return root.Dir
		}
	}
	return ""
}

// reachedAgents leaves out a team's own agents that have no folder of the chosen
// scope, since the installation would not touch them. If none is left, install says why.
func (t *Trial) reachedAgents() []*agent.Agent {
	reached := slices.DeleteFunc(slices.Clone(t.options.Agents), func(a *agent.Agent) bool {
		return a.Declared && t.skillsFolder(a) == ""
	})
	if len(reached) == 0 {
		return t.options.Agents
	}
	return reached
}

// linkFolders puts the source's skills into a skills folder. Of two with one name, the first is taken.
func (t *Trial) linkFolders(links map[string]string, into string) {
	for _, dir := range meantForInstalling(t.found) {
		target := path.Join(t.at, dir)
		link := paths.Join(into, path.Base(target))
		if links[link] == "" {
			links[link] = target
		}
	}
}

// inSource returns a copy's place in the source, or "" for one that is installed.
func (t *Trial) inSource(c *skills.Copy) string {
	if c == nil {
		return ""
	}
	rel, _ := paths.Within(t.at, c.Real)
	return rel
}

// leftOut returns the folders with a SKILL.md that no agent would get.
func (t *Trial) leftOut() []string {
	left := []string{}
	for _, dir := range t.found {
		rel := path.Clean(strings.TrimPrefix(dir, "/"))
		if t.skills[rel] == nil {
			left = append(left, rel)
		}
	}
	return left
}
