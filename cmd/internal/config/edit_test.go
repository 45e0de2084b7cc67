package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/cmd/internal/config"
)

func edit(t *testing.T, name string, values map[string][]string) error {
	t.Helper()
	file, err := config.LoadOrNew(name)
	if err != nil {
		t.Fatal(err)
	}
	change, err := file.With(values)
	if err != nil {
		return err
	}
	return change.Save()
}

func TestAnEditKeepsTheRestOfTheFile(t *testing.T) {
	values := map[string][]string{"nats": {"tls://new:4222"}, "nats-ca": nil, "exclude": {"~/private", "*-secret"}}
	const nats, exclude = "nats: tls://new:4222\n", "exclude:\n  - ~/private\n  - '*-secret'\n"
	for before, want := range map[string]string{
		"":                                nats + exclude,
		"# Only this":                     "# Only this\n" + nats + exclude,
		"---\n# Mine\nteam:   a  # why\n": "---\n# Mine\nteam:   a  # why\n" + nats + exclude,
		"team: a\r\n":                     "team: a\n" + nats + exclude,

		"# Top\nNATS: old # where\n\n# Trust\nnats-ca: ca.pem\n\nexcludes: [~/private, '*-secret']\n": "# Top\n" +
			"NATS: tls://new:4222 # where\n\n# Trust\n\nexcludes: [~/private, '*-secret']\n",
		"nats:\n- one\n- two\nexclude: # never\n  # At home\n  - ~/private # diary\npoll: yes": nats +
			"exclude: # never\n  - ~/private # diary\n  - '*-secret'\n  # At home\npoll: yes",
		"# Flow\n{team: a, nats: old}\n": "# Flow\n{team: a, nats: 'tls://new:4222', exclude: [~/private, '*-secret']}\n",
		"  team: a # indented\n":         "team: a # indented\n" + nats + exclude,
	} {
		name := filepath.Join(t.TempDir(), "config.yaml")
		if err := os.WriteFile(name, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			err := edit(t, name, values)
			if got, _ := os.ReadFile(name); err != nil || string(got) != want {
				t.Errorf("%q became\n%q (%v), want\n%q", before, got, err, want)
			}
		}
	}
}

func TestAnEditKeepsALinkAndRespectsAReadOnlyFile(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "dotfile"), filepath.Join(t.TempDir(), "config.yaml")
	if err := edit(t, target, map[string][]string{"team": {"a"}}); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	err := edit(t, link, map[string][]string{"team": {"b"}})
	if got, _ := os.ReadFile(target); err != nil || string(got) != "team: b\n" {
		t.Errorf("the link's target holds %q (%v)", got, err)
	}
	if err := os.Chmod(target, 0o400); err != nil {
		t.Fatal(err)
	}
	if err := edit(t, link, map[string][]string{"team": {"b"}}); err != nil {
		t.Errorf("with nothing to change: %v", err)
	}
	if err := edit(t, link, map[string][]string{"team": {"c"}}); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v", err)
	}
}
