package try

import "testing"

func TestParseRemote(t *testing.T) {
	const repo = "https://github.com/acme/kit"
	for typed, want := range map[string]remote{
		repo:                                    {url: repo},
		repo + "/":                              {url: repo},
		repo + ".git":                           {url: repo + ".git"},
		repo + "?tab=readme-ov-file#install":    {url: repo},
		"github.com/acme/kit":                   {url: repo},
		"git+" + repo:                           {url: repo},
		repo + "/tree/main/my%20skills/":        {repo, "main/my skills"},
		repo + "/blob/v1/a/SKILL.md?plain=1":    {repo, "v1/a/SKILL.md"},
		"https://git.test/a/b/kit/-/tree/dev/x": {"https://git.test/a/b/kit", "dev/x"},
		"git@git.test:acme/kit.git":             {url: "git@git.test:acme/kit.git"},
		"work:kit":                              {url: "work:kit"},
		"ssh://git@git.test:2222/kit":           {url: "ssh://git@git.test:2222/kit"},
		"file:///srv/a/tree/kit/.git":           {url: "file:///srv/a/tree/kit/.git"},
	} {
		got, err := parseRemote(typed)
		if got != want || err != nil || got.folderName() != "kit" {
			t.Errorf("%s gives %+v in %s, %v; want %+v", typed, got, got.folderName(), err, want)
		}
	}
	for _, typed := range []string{
		"--upload-pack=x", "-u:x", "ext::x", "ext::x https://git.test", "git+ext::x://y", "fd::7", "ssh://-x/kit", "ssh://-x@git.test/kit",
		"git@-x:kit", "git.test:-x", "other://git.test/kit", "acme/kit", `C:\skills`, "https://git.test/a\nb", "https://[",
	} {
		if got, err := parseRemote(typed); err == nil {
			t.Errorf("%q gives %+v, and must be refused", typed, got)
		}
	}
}
