package skills

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func newFinder(t *testing.T, m *testhome.Machine) *Finder {
	return NewFinder(m.Host(), nil, func(f fault.Fault) { t.Error(f) })
}

func TestVersion(t *testing.T) {
	const dir = "/a/skills/save"
	for name, test := range map[string]struct {
		change func(*testhome.Machine)
		// same says whether the version stays, and known whether it may still be
		// given to a use before the change.
		same, known bool
	}{
		"nothing":   {func(*testhome.Machine) {}, true, true},
		"line ends": {func(m *testhome.Machine) { m.Write(dir+"/a.md", "Text of a.md.\r\n") }, true, false},
		"litter":    {func(m *testhome.Machine) { m.Write(dir+"/__pycache__/a.pyc", "x"); m.Write(dir+"/.DS_Store", "x") }, true, true},
		"link loop": {func(m *testhome.Machine) { m.Link(dir+"/self", dir) }, true, false},
		"restored": {func(m *testhome.Machine) {
			m.Touch("/a", testhome.Installed.AddDate(0, 1, 0))
			m.Touch(dir+"/a.md", testhome.Installed)
			m.Touch(dir+"/SKILL.md", testhome.Installed)
		}, true, true},
		"edit":     {func(m *testhome.Machine) { m.Write(dir+"/a.md", "New.") }, false, false},
		"deletion": {func(m *testhome.Machine) { m.Remove(dir + "/a.md") }, false, false},
		"rename":   {func(m *testhome.Machine) { m.Remove(dir + "/a.md"); m.Write(dir+"/b.md", "Text of a.md.\n") }, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := testhome.New(t)
			finder := newFinder(t, m)
			before := finder.Named(new(Inventory), m.Skill(dir, "body", "a.md"))
			m.Touch("/a", testhome.Installed)
			test.change(m)
			finder.Refresh()
			after, use := finder.Named(new(Inventory), dir), testhome.Installed.AddDate(0, 0, 1)
			if after.Version == "" || (after.Version == before.Version) != test.same || (after.VersionAt(use) != "") != test.known || after.AbsentUntil(use) {
				t.Errorf("before %+v, after %+v", before, after)
			}
		})
	}
}

func TestRemoteNameHoldsNoCredentials(t *testing.T) {
	const shop = "git.example/acme/shop"
	for url, want := range map[string]string{
		"https://Git.Example/acme/shop.git/":          shop,
		"git@git.example:acme/shop.git":               shop,
		"ssh://git@git.example:2222/acme/shop":        shop,
		"https://me:SECRET@git.example/acme/shop":     shop,
		"https://me:SE/C@R:ET@git.example/acme/shop":  shop,
		"https://git.example/acme/shop?token=SECRET":  shop,
		"https://git.example/acme/shop?t=a@SECRET/x":  "",
		"https://git.example?t=a@SECRET/x":            "",
		"ext::ssh -i SECRET git.example %S acme/shop": "",
		"/home/dev/shop":                              "",
		"file:///home/dev/shop":                       "",
		"../shop":                                     "",
		`C:\Users\dev\shop`:                           "",
	} {
		if got := RemoteName(url); got != want {
			t.Errorf("RemoteName(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestRepo(t *testing.T) {
	const repo, name = testhome.Repo, "git.example/acme/shop"
	m := testhome.New(t)
	m.Write(repo+"/.git/config", "[remote \"fork\"]\n\turl = git@git.example:me/shop\n[remote \"origin\"]\n\turl = git@git.example:acme/shop\n")
	m.Write(repo+"/.git/worktrees/fix/commondir", "../..\n")
	m.Write("/srv/fix/.git", "gitdir: "+repo+"/.git/worktrees/fix\n")
	for dir, want := range map[string]Repo{
		repo + "/web":                        {repo, name, true},
		repo + "/docs/worktrees/gone":        {repo, name, true},
		repo + "/.claude/worktrees/gone/web": {repo + "/.claude/worktrees/gone", name, true},
		"/srv/fix":                           {"/srv/fix", name, true},
		"/srv/loose":                         {"/srv/loose", "loose", false},
		testhome.Home:                        {testhome.Home, "~", false},
	} {
		if got := newFinder(t, m).Repo(dir); got != want {
			t.Errorf("Repo(%q) = %+v, want %+v", dir, got, want)
		}
	}
}

var documents = []struct{ text, description, flaws string }{
	{"---\ndescription: Plain.\n---\nBody", "Plain.", ""},
	{"\ufeff---\r\ndescription: >-\r\n  Two\r\n  lines.\r\n--- \r\n", "Two lines.", ""},
	{"---\ndescription: Use when: asked\n  twice\n---\n", "Use when: asked twice", "invalid-yaml"},
	{"---\ndescription: [draft]\n---\n", "[draft]", "invalid-yaml"},
	{"---\nx: a: b\ndescription: 'It''s'\n---\n", "It's", "invalid-yaml"},
	{"---\nDescription: Caps.\n---\n", "Caps.", "key-case"},
	{"---\ndescription: caf\xe9\n---\n", "café", "not-utf8"},
	{"\n---\ndescription: Late.\n---\n", "Late.", "text-before-frontmatter"},
	{"# Title\n---\ndescription: Late.\n---\n", "", "text-before-frontmatter"},
	{"# Title\n---\nA rule.\n---\n", "", "no-frontmatter"},
	{"---\ndescription: Unclosed.\n", "", "no-frontmatter"},
	{"---\n---\n", "", ""},
}

func TestParseDocument(t *testing.T) {
	for _, test := range documents {
		doc := ParseDocument([]byte(test.text))
		var flaws []string
		for _, flaw := range doc.Flaws {
			flaws = append(flaws, string(flaw.Kind))
		}
		if doc.Fields["description"] != test.description || strings.Join(flaws, " ") != test.flaws {
			t.Errorf("%q gave %+v, want %q and flaws %q", test.text, doc, test.description, test.flaws)
		}
	}
}

func TestStrayLineDoesNotJoinTheName(t *testing.T) {
	for _, header := range []string{"name: save\n\x1b[32mdescription: Saves.", "name: save\nSaves the work.", "name:\n  save\nSaves."} {
		if name := ParseDocument([]byte("---\n" + header + "\n---\n")).Fields["name"]; name != "save" {
			t.Errorf("%q gave the name %q", header, name)
		}
	}
}

func FuzzParseDocument(f *testing.F) {
	for _, test := range documents {
		f.Add([]byte(test.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc := ParseDocument(data)
		text := doc.Body
		for key, value := range doc.Fields {
			text += " " + key + " " + value
		}
		if strings.ToValidUTF8(text, "") != text {
			t.Errorf("not UTF-8: %+v", doc)
		}
		for _, flaw := range doc.Flaws {
			if flaw.Line < 1 || flaw.Cause == "" {
				t.Errorf("flaw without a line or a cause: %+v", flaw)
			}
		}
	})
}
