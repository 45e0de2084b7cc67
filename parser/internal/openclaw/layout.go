package openclaw

import (
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/schema"
)

// workspaceRoots are the skills folders of a workspace, winner first.
var workspaceRoots = []string{"skills", ".agents/skills"}

// layout asks for no trust, as OpenClaw doesn't. The bundled skills lie wherever
// the program was installed, so they are usually known only by their shape.
func layout(host agent.Host, place agent.Place) agent.Layout {
	settings, home, state := readSettings(host), homeDir(host), stateDir(host)
	owner := memberAt(host, members(host, settings), place.Cwd)
	var roots []agent.Root
	add := func(root agent.Root) {
		root.Groups = true
		if root.Dir != "" && !slices.ContainsFunc(roots, func(r agent.Root) bool { return r.Dir == root.Dir }) {
			roots = append(roots, root)
		}
	}
	personal := func(dir string) { add(agent.Root{Dir: dir, Scope: schema.ScopePersonal}) }
	// Every collection of skills has a folder named skills. Only where OpenClaw has been set up may that be a workspace's.
	folders := workspaceRoots
	if !host.Disk.IsDir(state) {
		folders = workspaceRoots[1:]
	}
	addWorkspace := func(dir string) {
		_, inRepo := paths.Within(place.RepoRoot, dir)
		// Seen from the home folder, a workspace below it is the user's and no nested project.
		inRepo = inRepo && (place.RepoRoot != host.Home || dir == place.Cwd)
		for _, rel := range folders {
			if inRepo && dir != host.Home {
				add(agent.ProjectRoot(dir, rel))
			} else {
				personal(paths.Join(dir, rel))
			}
		}
	}

	addWorkspace(owner.workspace)
	if state == paths.Join(home, ".openclaw") {
		personal(paths.Join(host.Home, ".agents/skills"))
	}
	personal(paths.Join(state, "skills"))
	personal(paths.Join(state, "agents", owner.id, "agent/workshop-skills"))
	if host.Getenv("OPENCLAW_BUNDLED_SKILLS_DIR") != "" {
		add(agent.Root{Dir: host.Dir("OPENCLAW_BUNDLED_SKILLS_DIR", ""), Scope: schema.ScopeBundled})
	}
	// Among these, the one that is loaded last wins.
	add(agent.Root{Dir: paths.Join(state, "plugin-skills"), Scope: schema.ScopePlugin})
	for _, dir := range slices.Backward(settings.Get("skills", "load", "extraDirs").Strs()) {
		add(agent.Root{Dir: paths.ResolveHome(home, home, dir), Scope: schema.ScopePersonal, MayBeSkill: true})
	}
	// A session that works outside its agent's workspace gets that folder's skills last.
	addWorkspace(place.Cwd)

	return agent.Layout{Roots: roots, ByDeclaredName: true, Standing: func(skill agent.Installed) agent.Standing {
		return standing(skill, settings, owner.allowed)
	}}
}

// memberAt returns the agent whose workspace is cwd, or else the default one.
// Where that has no workspace, cwd stands in for it.
func memberAt(host agent.Host, all []member, cwd string) member {
	if i := slices.IndexFunc(all, func(m member) bool { return m.workspace == cwd }); i >= 0 {
		return all[i]
	}
	owner := all[0]
	// So does the workspace of another profile, or of an agent that has been removed.
	_, below, _ := strings.Cut(cwd, "/.openclaw")
	_, folder, _ := strings.Cut(below, "/")
	wasWorkspace := strings.HasPrefix(folder, "workspace") && !strings.Contains(folder, "/")
	if wasWorkspace || !host.Disk.IsDir(owner.workspace) {
		owner.workspace = cwd
	}
	return owner
}

func standing(skill agent.Installed, settings, allowed jsonl.Value) agent.Standing {
	enabled := settings.Get("skills", "entries", skill.Key, "enabled")
	switch {
	case skill.Frontmatter["description"] == "":
		return agent.Unloadable
	case string(enabled.Raw()) == "false", allowed.IsArray() && !slices.Contains(allowed.Strs(), skill.Key):
		return agent.Disabled
	case strings.EqualFold(skill.Frontmatter["disable-model-invocation"], "true"):
		return agent.UserOnly
	}
	return agent.Offered
}

func switches(agent.Host, agent.Place, agent.Installed) []agent.Switch {
	return []agent.Switch{agent.DisableModelInvocation()}
}
