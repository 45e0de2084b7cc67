package policy

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/base/fault"
)

const everyKey = `contests:
  - skill: deploy
    scope: project
    rivals: ["ship-*"]
    when: [deploy, 'roll-?out']
    examples: [Ship it, 帮我上线]
    not_examples: Who deployed this?
    guard: deny
    remind: true
    constraints:
      - name: keeps-notes
        exclusive: true
        during: skill
        must: {write: "notes/*"}
        never: {reply: sorry}
rules:
  - name: no-push
    never: {shell: "^git push"}
not_rivals: [[pdf, docx]]
`

func mustParse(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := Parse("p.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryKey(t *testing.T) {
	p := mustParse(t, everyKey)
	c := p.Contests[0]
	for what, ok := range map[string]bool{
		"contest":    c.Skill == "deploy" && c.Scope == "project" && c.Guard == GuardDeny && c.Remind,
		"during":     c.Constraints[0].DuringSkill,
		"rivals":     c.IsRival("Ship-It") && !c.IsRival("reship-it") && !c.IsRival(""),
		"when":       c.When[1].MatchString("start the ROLLOUT"),
		"examples":   reflect.DeepEqual(c.Examples, []string{"Ship it", "帮我上线"}) && c.NotExamples[0] == "Who deployed this?",
		"constraint": c.Constraints[0].Exclusive && c.Constraints[0].Must.Write[0] == "notes/*" && c.Constraints[0].Never.Reply[0].MatchString("Sorry"),
		"rule":       p.Rules[0].Name == "no-push" && p.Rules[0].Never.Shell[0].MatchString("git push"),
		"not_rivals": reflect.DeepEqual(p.NotRivals, [][]string{{"pdf", "docx"}}),
	} {
		if !ok {
			t.Errorf("%s was misread: %+v", what, p)
		}
	}
}

// A new fingerprint has every collector read its history again.
func TestFingerprintDependsOnTheTextAlone(t *testing.T) {
	if got := mustParse(t, "contests: [{skill: a}]\n").Fingerprint; got != "7490126335ad7fdf" {
		t.Errorf("got %s", got)
	}
}

func TestSpellingsOfOnePolicy(t *testing.T) {
	want := mustParse(t, "contests:\n  - skill: a\n    rivals: [b]\n    guard: warn\nnot_rivals: [[x, z]]\n")
	for _, text := range []string{
		"\ufeffContests:\r\n  Skill: a\r\n  rivals: B\r\n  guard: WARN\r\nnot-rivals: [X, z]\r\n",
		"---\n# c\ncontests: [{skill: ' a ', rivals: [b], guard: warn}]\nrules:\nnot rivals: [[x, z]]\n---\n",
	} {
		got := mustParse(t, text)
		if got.Fingerprint, got.Text = want.Fingerprint, want.Text; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, want %+v", text, got, want)
		}
	}
	if p := mustParse(t, "# nothing yet\n"); len(p.Contests) != 0 {
		t.Errorf("an empty policy gave %+v", p)
	}
}

func TestMessagesNameFileLineAndRemedy(t *testing.T) {
	const contest = "contests:\n  - skill: a\n"
	for _, c := range []struct {
		text          string
		line          int
		cause, remedy string
	}{
		{contest + "    rival: b", 3, `unknown key "rival"`, "its keys are skill, scope, rivals"},
		{contest + "    skill: b", 3, "given twice", "keep one"},
		{contest + "  - skill: A", 3, "already a contest", "merge the two"},
		{contest + "  - guard: warn", 3, "names no skill", "add skill: NAME"},
		{contest + "    guard: block", 3, `guard is "block"`, "off, warn, ask, deny"},
		{contest + "    remind: always", 3, `remind is "always"`, "false, true"},
		{contest + "    constraints: {name: n, during: turn}", 3, `during is "turn"`, "session, skill"},
		{"rules:\n  - name: r\n    during: skill", 3, `unknown key "during"`, "name, never"},
		{contest + "    scope: repo", 3, `scope is "repo"`, "managed, personal, project"},
		{contest + "    when:\n      - ok\n      - '(?=x)'", 5, "not an RE2 pattern", "no look-around"},
		{contest + `    when: "\bship"`, 3, "backspace", "single quotes"},
		{contest + "    when: “ship”", 3, "typographic quote", "straight"},
		{contest + "    when: ['']", 3, "is empty", "give it a value"},
		{contest + "    when: [{a: b}]", 3, "one piece of text", "quotes"},
		{contest + "    when: " + strings.Repeat("x{1000}", 300), 3, "too large", "smaller repeats"},
		{contest + "    rivals: b, c", 3, "one name", "[a, b]"},
		{contest + "    rivals: 'b['", 3, "not a glob", "close its"},
		{contest + "    rivals: '{a}{b}{c}{d}{e}'", 3, "too complex", "split it"},
		{contest + "    rivals: *-old", 3, "not valid YAML", "single quotes"},
		{contest + "    when: a: b", 3, "not valid YAML", "single quotes"},
		{contest + "    when: [a, b\n    guard: warn\n", 3, "not valid YAML", "indentation"},
		{contest + "    when: [a,\n      b]\n   guard: warn\nrules: []\n", 5, "not valid YAML", "indentation"},
		{contest + "    guard: warn\n    when: [a]b\nrules: []\n", 4, "not valid YAML", "single quotes"},
		{"contests:\n  - skill: deploy.", 2, `skill is "deploy."`, "nothing around it"},
		{"contests:\n  - skill: /deploy", 2, `skill is "/deploy"`, "nothing around it"},
		{"contests:\n  - skill: a, b", 2, `skill is "a, b"`, "one skill's name"},
		{"contests:\n  - skill: ｄeploy", 2, "full-width", "plain letters"},
		{"not_rivals: [a, b\u200b]", 1, `"b\u200b", with invisible`, "plain letters"},
		{contest + "    guard:\u00a0warn", 3, "no-break space", "plain space"},
		{"```yaml\n" + contest + "```", 1, "code fence", "remove"},
		{"rules: [" + strings.Repeat("a,", 500_000) + "]", 1, "too many values", "use fewer"},
		{contest + "\twhen: b", 3, "tab", "plain spaces"},
		{contest + "    when: caf\xe9", 3, "not UTF-8", "save the file as UTF-8"},
		{contest + "    when: a\x1b[2J", 3, "control character", "remove it"},
		{contest + "---\nrules: []", 3, "second YAML document", "remove the ---"},
		{"contests:\n  - deploy", 2, "keys and values", "its keys are skill"},
		{"rules:\n  - name: r", 2, "checks nothing", "add never"},
		{"rules:\n  - never: {shell: x}", 2, "has no name", "add name"},
		{"rules:\n  - name: r\n    never: {reply: x}", 3, `unknown key "reply"`, "shell, write"},
		{"contests:\n  skill: a\n  examples:\n    - fix: the build", 4, "a sentence in examples", "straight quotes"},
		{"contests:\n  skill: a\n  examples: Go\n  not_examples: go", 4, "in both", "keep one"},
		{"contests: {skill: a, examples: [" + strings.Repeat("x,", 201) + "]}", 1, "more than 200", "keep those"},
		{"contests: {skill: a, examples: " + strings.Repeat("x", 2001) + "}", 1, "over 2000 bytes", "keep the part"},
		{"\nnot_rivals: [[pdf]]", 2, "two names or more", "[[pdf, docx]]"},
		{"not_rivals: [[&a " + strings.Repeat("A", 100_000) + strings.Repeat(", *a", 100) + "]]", 1, "aliases repeat", "use fewer"},
		{"not_rivals: [&a [" + strings.Repeat("x,", 1000) + "]" + strings.Repeat(", *a", 200) + "]", 1, "more than 100000 values", "use fewer"},
	} {
		_, err := Parse("p.yaml", []byte(c.text))
		bad, _ := errors.AsType[fault.Fault](err)
		if bad.File != "p.yaml" || bad.Line != c.line || !strings.Contains(bad.Cause, c.cause) || !strings.Contains(bad.Cause, c.remedy) {
			t.Errorf("%.80q: %v; want line %d, %q and %q", c.text, err, c.line, c.cause, c.remedy)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{everyKey, "", "contests: &a [*a]", "\xff\xfea\x00:\x00", "not_rivals: [a, b]\n---\n", "\u00a0"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse("p.yaml", data)
		if err != nil {
			if bad, ok := errors.AsType[fault.Fault](err); !ok || bad.File != "p.yaml" || bad.Line < 1 || p != nil {
				t.Fatalf("%#v names no file and line", err)
			}
			return
		}
		for _, c := range merge(p, p, p).Contests {
			if c.Skill == "" || c.Guard > GuardDeny || c.IsRival("") {
				t.Fatalf("accepted %+v", c)
			}
			c.IsRival(c.Skill) // matching trusts that Parse checked the globs
		}
	})
}
