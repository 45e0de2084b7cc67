package shell

import (
	"encoding/json"
	"strings"
	"testing"
)

func describeOutcomes(outcomes []Outcome) string {
	var all []string
	for _, o := range outcomes {
		text := describe(o.Op, o.Path)
		if o.Failed {
			text += "!"
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func TestSettle(t *testing.T) {
	const absent, textA, textB = ": No such file or directory\n", "text of repo/k/a/doc.md\n", "text of repo/k/b/doc.md\n"
	const note = "(the agent's note)"
	// In want, ! marks a failure.
	check := func(command, text string, failed bool, want string) {
		t.Helper()
		env, disk := testEnv()
		analysis, err := Analyze(POSIX, command, env)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := json.Marshal(analysis.Accesses)
		var accesses []Access
		if err := json.Unmarshal(stored, &accesses); err != nil {
			t.Fatal(err)
		}
		output := Output{Text: text, Failed: failed, IsNote: func(line string) bool { return line == note }}
		if got := describeOutcomes(Settle(accesses, output, disk)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	check("cat gone", "old text", false, "R:gone")
	check("cat x | head", "cat: x"+absent, false, "R:x!")
	check("sed 1p ../x", "sed: can't read ../x"+absent, false, "R:/x!")
	check("head x | cat", "head: cannot open 'x' for reading"+absent, false, "R:x!")
	check("cat x", "…", true, "R:x!")
	check("cat x y", "text\ncat: y"+absent, true, "R:x R:y!")
	check("cat x && cat y", "cat: x"+absent, true, "R:x!")
	check("cat x && ls nope", "text\nls: cannot access 'nope'"+absent, true, "R:x")
	check("cat x; false", "text", true, "R:x")
	check("cd nope && cat x", "bash: line 1: cd: nope"+absent, true, "")
	check("cd nope || exit 1; cat /x", "(eval):cd:1: no such file or directory: nope", true, "")
	check("make && cat k/a/doc.md", "make: *** Error 1", true, "")
	check("make && cat k/a/doc.md && make b", textA, true, "R:k/a/doc.md")
	check("cat x || cat y", "text", false, "R:x")
	check("cat x || cat y", "cat: x"+absent+"text", false, "R:x! R:y")
	check("cat x 2>/dev/null || cat k/b/doc.md", textB+"more", false, "R:x! R:k/b/doc.md")
	check("cat x 2>/dev/null || echo none", "none", false, "R:x!")
	check("cat x 2>/dev/null", "one\ntwo", false, "R:x")
	check("if [ -f x ]; then cat x; else cat k/a/doc.md; fi", textA, false, "R:k/a/doc.md")
	check("if [ -f k/a/doc.md ]; then cat k/a/doc.md; else cat k/b/doc.md; fi", textA, false, "R:k/a/doc.md")
	check("cat x", "# Help\nIf you see\n```\ncat: x"+absent+"```\nretry", false, "R:x")
	check("cat x | head", "Note that x"+absent, false, "R:x")
	check("cat x | grep y", note, true, "")
	check("sh a && sh b", "oops", true, "X:a X:b!")
	check("sh a && echo done", "oops", true, "X:a!")
	check("./a | tail", "./a: line 2: b"+absent, false, "X:a")
	check("python a && python b", "Traceback:\n  File \"/repo/a\", line 1", true, "X:a!")
	check("python a | tail", "python: can't open file '/repo/k/../a': [Errno 2] No such file or directory", false, "X:a!")
	check("echo > q/x; ls", "bash: q/x"+absent, false, "W:q/x!")
	check("sed -i s/a/ x", "sed: unterminated command", true, "W:x!")
	check("grep -rn t k", "k/a/doc.md:1:t\nk/a/doc.md:2:t\nk/c-2-d/e.md-3-see: x\n", false, "R:k/a/doc.md R:k/c-2-d/e.md")
	check("grep t k/*/doc.md", "k/b/doc.md:t", false, "R:k/b/doc.md")
	check("rg --heading -n t", "k/a/doc.md\n1:t\n\nk/b/doc.md\n1:t", false, "R:k/a/doc.md R:k/b/doc.md")
	check("rtk read -l minimal x --max-lines 5", "text", false, "R:x")
	check("rtk grep t", "k/a/doc.md:1:t", false, "R:k/a/doc.md")
	check("rtk ls k", "a/", false, "")
	check("rtk python a", "", false, "X:a")
	check("grep t x", "name: t", false, "R:x")
	check("grep -rh t k", "name: t", false, "R:k")
	check("grep t x", note, false, "")
	check("grep t x", "grep: x"+absent, true, "R:x!")
	check("grep -rn t k; grep -rn t src", "src/m.go:1:t", false, "R:src/m.go")
	check("git diff -- k", "--- a/k/a/doc.md\n+++ b/k/a/doc.md\n+t", false, "R:k/a/doc.md")
}

func TestSettleSearchTool(t *testing.T) {
	for text, want := range map[string]string{`k\a.md:3:t`: "R:C:/w/k/a.md", `C:\w\k\b.md:t`: "R:C:/w/k/b.md", "3:t": "R:C:/w/k", "No matches found": ""} {
		if got := describeOutcomes(Settle([]Access{{Op: Search, Path: "C:/w/k", Cwd: "C:/w"}}, Output{Text: text}, nil)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
