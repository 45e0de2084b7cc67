package doctor

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
)

const checkpointJob = "Save a checkpoint of the work in progress, to resume it later."

// repository is a machine whose project is a real git repository.
type repository struct {
	*testhome.Machine
	t *testing.T
}

// newRepository commits a library that has findings and a pair of rivals already.
func newRepository(t *testing.T) repository {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install git to run this test")
	}
	// Under a git hook, variables such as GIT_DIR would lead to the developer's repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	r := repository{testhome.New(t), t}
	r.Write(project+"checkpoint/SKILL.md", skillFile("checkpoint", checkpointJob, "Write the notes."))
	r.Write(project+"tides/SKILL.md", skillFile("tides", "Tides: high", "Read the harbour's table first.\nRun scripts/gone.py, then scripts/ours.sh."))
	r.Write(project+"invoices/SKILL.md", skillFile("invoices", "Send invoices to customers.", ""))
	r.Write(personal+"billing/SKILL.md", skillFile("billing", "Sends a customer an invoice.", ""))
	r.Write(testhome.Repo+"/web/.claude/skills/utils/SKILL.md", skillFile("utils", "Draws icons.", ""))
	r.Write(testhome.Repo+"/scripts/ours.sh", "true")
	r.Write(testhome.Repo+"/.gitignore", "private/\n")
	r.Write(testhome.Repo+"/.gitattributes", ".claude export-ignore\n")
	r.Write(project+"private/SKILL.md", "No frontmatter.")
	r.git("init", "-q")
	r.git("symbolic-ref", "HEAD", "refs/heads/main")
	r.commit()
	r.git("checkout", "-q", "-b", "topic")
	return r
}

func (r repository) git(args ...string) string {
	r.t.Helper()
	common := []string{"-C", r.Local(testhome.Repo), "-c", "user.name=test", "-c", "user.email=test@example.com"}
	out, err := exec.CommandContext(r.t.Context(), "git", append(common, args...)...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return string(out)
}

func (r repository) commit() {
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", "Change")
}

func (r repository) since(name, dir string) (*Report, error) {
	var faults fault.Log
	machine, err := transcript.NewMachine(r.Host(), agents.All(), "", faults.Report)
	if err != nil {
		return nil, err
	}
	report := Examine(machine, dir)
	report.AddFaults(faults.Kept())
	return report, report.KeepNewSince(r.t.Context(), machine, "", name)
}

// news returns the rules of what is new since main, as seen from a subfolder.
func (r repository) news() string {
	r.t.Helper()
	report, err := r.since("main", testhome.Repo+"/web")
	if err != nil {
		r.t.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		got = append(got, string(f.Rule))
	}
	if report.Fails(FailOn{likelyRival}) {
		got = append(got, likelyRival)
	}
	slices.Sort(got)
	return strings.Join(slices.Compact(got), " ")
}

func (r repository) addRival() {
	r.Write(project+"checkpoint-2/SKILL.md", skillFile("checkpoint-2", checkpointJob, "Write the notes, and commit."))
}

func TestOnlyWhatIsNewSinceTheBase(t *testing.T) {
	testenv.Slow(t, "makes a dozen repositories")
	for name, c := range map[string]struct {
		change func(repository)
		want   string
	}{
		"nothing": {func(repository) {}, ""},
		"a rival": {repository.addRival, likelyRival},
		"a rival with a contest": {func(r repository) {
			r.addRival()
			r.Write(testhome.Repo+"/.skilltail.yaml", "contests: [{skill: checkpoint, rivals: [checkpoint-2]}]")
		}, ""},
		"a broken policy":                      {func(r repository) { r.Write(testhome.Repo+"/.skilltail.yaml", "contest: []") }, "unreadable"},
		"a file that a skill needs is removed": {func(r repository) { r.git("rm", "-rq", "scripts") }, "missing-file"},
		"a faulty skill is copied": {func(r repository) {
			r.Write(project+"utils/SKILL.md", skillFile("utils", "Draws icons.", ""))
		}, "generic-name"},
		"lines move": {func(r repository) {
			r.Write(project+"tides/SKILL.md", "---\n\nname: tides\n\ndescription: Tides: high\n---\nNew.\n\nRun scripts/gone.py.")
		}, ""},
		"a skill is renamed and edited": {func(r repository) {
			r.git("mv", ".claude/skills/tides", ".claude/skills/waters")
			r.Write(project+"waters/SKILL.md", skillFile("waters", "Waters: high", "Read the harbour's table first.\nRun scripts/gone.py, then scripts/ours.sh."))
		}, ""},
		"a rival is renamed": {func(r repository) {
			r.git("mv", ".claude/skills/invoices", ".claude/skills/send-invoices")
			r.Write(project+"send-invoices/SKILL.md", skillFile("send-invoices", "Send invoices to customers.", ""))
		}, ""},
		"a folder becomes a link": {func(r repository) {
			r.git("mv", ".claude/skills/tides", "tides")
			r.Link(project+"tides", "../../tides")
		}, ""},
		"a link to an old skill": {func(r repository) { r.Link(testhome.Repo+"/.agents/skills/tides", "../../.claude/skills/tides") }, ""},
		"main has mended a fault since": {func(r repository) {
			r.git("checkout", "-q", "main")
			r.git("rm", "-rq", ".claude/skills/tides")
			r.commit()
			r.git("checkout", "-q", "topic")
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			c.change(r)
			if got := r.news(); got != c.want {
				t.Errorf("before committing: got %q, want %q", got, c.want)
			}
			r.commit()
			if got := r.news(); got != c.want {
				t.Errorf("after committing: got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLinksAreFollowedAsOfTheBase(t *testing.T) {
	r := newRepository(t)
	r.Write(testhome.Repo+"/tools/charts/SKILL.md", skillFile("charts", "Plots depths.", "Run scripts/old.py."))
	r.Link(personal+"charts", testhome.Repo+"/tools/charts")
	r.Write(testhome.Repo+"/tools/knots/SKILL.md", "No frontmatter.")
	r.Link(project+"knots", "../../tools/knots")
	r.commit()
	r.git("branch", "-f", "main")
	r.git("rm", "-q", ".claude/skills/knots")
	r.git("mv", "tools/knots", ".claude/skills/knots")
	r.Write(testhome.Repo+"/tools/charts/SKILL.md", skillFile("charts", "Plots depths.", "Run scripts/old.py and scripts/new.py."))
	report, err := r.since("main", testhome.Repo)
	if err != nil || len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Message, "new.py") {
		t.Errorf("got %+v, %v", report.Findings, err)
	}
}

func TestBaseLeavesTheCheckoutAlone(t *testing.T) {
	r := newRepository(t)
	r.addRival()
	r.Write(testhome.Repo+"/scripts/ours.sh", "true") // only its time changes, which git would note in the index
	r.Remove(project + "tides/SKILL.md")
	files := func() map[string]string {
		found := map[string]string{}
		err := filepath.WalkDir(r.Local(testhome.Repo), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(name)
			found[name] = string(data)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	before := files()
	report, err := r.since("main", testhome.Repo)
	if err != nil || !maps.Equal(before, files()) {
		t.Fatalf("the checkout changed, or: %v", err)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}

	var text, sarif bytes.Buffer
	if err := report.WriteText(&text, false); err != nil || !strings.HasPrefix(text.String(), "New since main") || strings.Contains(text.String(), "billing") {
		t.Errorf("%v:\n%s", err, &text)
	}
	if err := report.WriteSARIF(&sarif, "1"); err != nil || gjson.Get(sarif.String(), "runs.0.results.#.ruleId|@ugly").Raw != `["likely-rival"]` {
		t.Errorf("%v:\n%s", err, &sarif)
	}
}

func TestBaseThatCannotBeUsed(t *testing.T) {
	r := newRepository(t)
	check := func(name, dir, want string) {
		t.Helper()
		if _, err := r.since(name, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	check("mian", testhome.Repo, "no such commit")
	check("--all", testhome.Repo, "no such commit")
	check("main", testhome.Home, "no git repository")
	r.commit()
	r.Write(testhome.Repo+"/.git/shallow", r.git("rev-parse", "HEAD"))
	check("HEAD~1", testhome.Repo, "--unshallow")
	check("main", testhome.Repo, "--unshallow")
	r.Remove(testhome.Repo + "/.git/shallow")
	r.git("checkout", "-q", "--orphan", "apart")
	r.git("commit", "-q", "-m", "Start again")
	check("main", testhome.Repo, "shares no history")
}
