package kimicode

import (
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
	"github.com/skilltail/skilltail/parser/internal/kimifamily"
	"github.com/skilltail/skilltail/parser/internal/manifest"
	"github.com/skilltail/skilltail/schema"
)

// The built-in skills of version 2.1.0. A setting turns off those about the product itself.
var (
	generalSkills = []string{"sub-skill", "sub-skill.consolidate", "sub-skill.review", "write-goal"}
	productSkills = []string{"check-kimi-code-docs", "custom-theme", "import-from-cc-codex", "mcp-config", "update-config"}
)

var manifestFiles = []string{"kimi.plugin.json", ".kimi-plugin/plugin.json"}

// maxListedText is how many characters of a description the model is shown.
const maxListedText = 250

// settings is what config.toml says about skills.
type settings struct {
	ExtraSkillDirs []string `toml:"extra_skill_dirs"`
	ProductSkills  bool     `toml:"builtin_product_skills"`
}

// layout has no untrusted root: a folder's skills load whether or not it is trusted.
func layout(host agent.Host, place agent.Place) agent.Layout {
	config := settings{ProductSkills: true}
	if toml.Unmarshal(host.ReadSettings(configFile(host)), &config) != nil {
		config = settings{ProductSkills: true}
	}

	// Only the repository's root counts, and not the start folder below it.
	var roots []agent.Root
	if place.RepoRoot != "" {
		roots = append(roots,
			agent.ProjectRoot(place.RepoRoot, ".kimi-code/skills"), agent.ProjectRoot(place.RepoRoot, ".agents/skills"))
	}
	for _, dir := range slices.Concat([]string{paths.Join(configDir(host), "skills"), "~/.agents/skills"}, config.ExtraSkillDirs) {
		if dir = paths.ResolveHome(place.RepoRoot, host.Home, dir); dir != "" {
			roots = append(roots, agent.Root{Dir: dir, Scope: schema.ScopePersonal})
		}
	}
	for i := range roots {
		roots[i].Groups = true
	}
	for plugin := range host.ReadJSON(paths.Join(configDir(host), "plugins/installed.json")).Get("plugins").Items() {
		if dir := paths.Resolve("", plugin.Get("root").Str()); dir != "" && plugin.Get("enabled").Bool() {
			roots = append(roots, pluginRoots(host, dir, manifest.First(host, dir, manifestFiles))...)
		}
	}

	l := agent.Layout{
		Roots: kimifamily.WithFlatSkills(host, roots), Bundled: generalSkills,
		ByDeclaredName: true, Standing: standing, MaxListedText: maxListedText,
	}
	if wantsProductSkills(host, config) {
		l.Bundled = slices.Concat(productSkills, generalSkills)
	}
	return l
}

func wantsProductSkills(host agent.Host, config settings) bool {
	switch strings.ToLower(strings.TrimSpace(host.Getenv("KIMI_CODE_BUILTIN_PRODUCT_SKILLS"))) {
	case "1", "true", "yes", "on":
		return true
	case "0", "false", "no", "off":
		return false
	}
	return config.ProductSkills
}

func standing(skill agent.Installed) agent.Standing {
	fields := skill.Frontmatter
	isFlat := path.Ext(skill.Dir) == ".md"
	isComplete := skill.StrictYAML && strings.TrimSpace(fields["name"]) != "" && strings.TrimSpace(fields["description"]) != ""
	if !isFlat && !isComplete {
		return agent.Unloadable
	}
	switch strings.TrimSpace(fields["type"]) {
	case "", "prompt", "inline":
	case "flow", "reference": // they take their name, but the model is not offered them
		return agent.UserOnly
	default:
		return agent.Unloadable
	}
	for _, key := range []string{"disable-model-invocation", "disable_model_invocation", "disableModelInvocation"} {
		if strings.EqualFold(fields[key], "true") {
			return agent.UserOnly
		}
	}
	return agent.Offered
}

// switches has one way only, as no setting turns off a single skill.
func switches(agent.Host, agent.Place, agent.Installed) []agent.Switch {
	return []agent.Switch{agent.DisableModelInvocation()}
}

// pluginRoots gives no prefix, so a plugin's skill can be hidden by any other.
// A plugin that lists no folders may itself be one skill.
func pluginRoots(host agent.Host, dir string, described jsonl.Value) (roots []agent.Root) {
	name := described.Get("name").Str()
	if name == "" {
		return nil
	}
	listed := described.Get("skills")
	for _, root := range manifest.Paths(dir, listed) {
		roots = append(roots, agent.Root{Dir: root, Scope: schema.ScopePlugin, Groups: true, MayBeSkill: true})
	}
	if !listed.Exists() && kimifamily.IsSkill(host, dir) {
		roots = append(roots, agent.Root{Dir: dir, Scope: schema.ScopePlugin, MayBeSkill: true, Name: name})
	}
	return roots
}

func pluginsIn(host agent.Host, dir string) []agent.Plugin {
	described := manifest.First(host, dir, manifestFiles)
	name := described.Get("name").Str()
	if name == "" {
		return nil
	}
	return []agent.Plugin{{Name: name, Roots: pluginRoots(host, dir, described)}}
}
