package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func apply(t *testing.T, text string, arguments ...string) (*pflag.FlagSet, string, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "config.yaml")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, flag := range []string{"nats", "nats-ca", "team", "machine"} {
		flags.String(flag, "", "")
	}
	flags.Bool("poll", false, "")
	flags.Var(new(Patterns), "exclude", "")
	if os.WriteFile(name, []byte(text), 0o600) != nil || flags.Parse(arguments) != nil {
		t.Fatal("can't set the test up")
	}
	file, err := Load(name)
	if err == nil {
		err = file.Apply(flags)
	}
	return flags, name, err
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	t.Setenv("SKILLTAIL_TEAM", "variable")
	t.Setenv("SKILLTAIL_MACHINE", "variable")
	flags, name, err := apply(t, "\ufeffTeam: file\r\nmachine: file\r\nnats: [a, b]\r\nNATS-CA: ca.pem\r\npoll: yes\r\nexclude: ~/x\r\n", "--team=flag")
	if err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string]string{
		"team": "flag", "machine": "variable", "nats": "a,b", "nats-ca": filepath.Join(filepath.Dir(name), "ca.pem"), "poll": "true", "exclude": "~/x",
	} {
		if got := flags.Lookup(flag).Value.String(); got != want {
			t.Errorf("%s is %q, want %q", flag, got, want)
		}
	}
}

func TestFaultsNameTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"team: a\nexlude: b":              `:2: unknown key "exlude"`,
		"team: a\nteam: b":                ":2: team is given twice",
		"exclude:\n- a\n- 'b['":           ":3: exclude: a pattern has a stray quote or bracket",
		"poll: perhaps":                   ":1: poll: write true or false",
		"team: [a]":                       ":1: team must be plain text",
		"team: a\n---\nexclude: b":        ":2: a second YAML document",
		"nats:nats://u:hunter2@h":         ":1: write keys and values",
		"team: a\nnats: 'nats://hunter2@": "not valid YAML",
	} {
		if _, name, err := apply(t, text); err == nil || !strings.HasPrefix(err.Error(), name) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestMalformedRuleNamesItsLine(t *testing.T) {
	_, name, err := apply(t, "team: a\nexclude:\n  -github.com/acme/payroll\n")
	if want := name + ":3: exclude: a pattern starts with a dash"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
