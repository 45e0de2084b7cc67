package collector_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

const (
	work       = testhome.Home + "/work"
	payrollURL = "git@github.com:acme/payroll.git"
	shopURL    = "https://github.com/acme/shop"
)

// wire is what one run of a collector has published.
type wire struct {
	text    string
	updates []schema.Update
	status  collector.Status
}

// repos returns the repository of each session that was sent.
func (w wire) repos() map[string]string {
	repos := map[string]string{}
	for _, update := range w.updates {
		repos[update.Session] = update.Repo
	}
	return repos
}

func (w wire) expect(t *testing.T, want string) {
	t.Helper()
	if got := fmt.Sprint(w.repos()); got != "map["+want+"]" {
		t.Errorf("sent %s, want %s", got, want)
	}
}

func configFor(t *testing.T, m *testhome.Machine, exclude ...string) collector.Config {
	options := &collector.Options{Exclude: exclude, PollOnly: true, Getenv: m.Host().Getenv}
	return collector.Config{Root: m.Root, Home: testhome.Home, DataDir: t.TempDir(), Options: options}
}

func collectOnce(t *testing.T, config collector.Config) (w wire) {
	t.Helper()
	c, err := collector.New(config)
	must(t, err)
	must(t, errors.Join(c.CatchUp(t.Context(), publishFunc(func(data []byte) error {
		envelope, err := schema.Decode(data)
		if err == nil {
			w.text += string(data)
			w.updates = append(w.updates, envelope.Updates...)
		}
		return err
	})), c.Close()))
	w.status, err = collector.ReadStatus(config.DataDir, collector.Local)
	must(t, err)
	return w
}

func clone(m *testhome.Machine, dir, url string) {
	m.Write(dir+"/.git/HEAD", "ref: refs/heads/main\n")
	m.Write(dir+"/.git/config", "[remote \"origin\"]\n\turl = "+url+"\n")
}

func addWorktree(m *testhome.Machine, dir, main string) {
	m.Write(dir+"/.git", "gitdir: "+main+"/.git/worktrees/fix\n")
	m.Write(main+"/.git/worktrees/fix/commondir", "../..\n")
}

func greetIn(m *testhome.Machine, id, dir, branch string) {
	session := testhome.NewClaude(id)
	session.Cwd, session.Branch = dir, branch
	session.Prompt("Hello").Reply("Done.").Save(m)
}

func TestSessionOfNoKnownRepositoryIsHeldBackAndCounted(t *testing.T) {
	m := testhome.New(t)
	clone(m, testhome.Repo, shopURL)
	m.Write(work+"/emptied/.claude/settings.json", "{}")
	m.Write(work+"/orphan/.git", "gitdir: "+work+"/moved/.git/worktrees/fix\n")
	m.Write(work+"/notes/todo.txt", "")
	for _, dir := range []string{"deleted", "emptied", "orphan", "shop/nested", "shop"} {
		greetIn(m, strings.ReplaceAll(dir, "/", "-"), work+"/"+dir, "main")
	}
	greetIn(m, "agents-worktree", testhome.Repo+"/.claude/worktrees/gone", "main")
	greetIn(m, "plain", work+"/notes", "HEAD")

	config := configFor(t, m, "acme/payroll")
	first := collectOnce(t, config)
	first.expect(t, "agents-worktree:github.com/acme/shop plain:notes shop:github.com/acme/shop")
	if readings := strings.Count(first.text, `"records":`); readings != 3 {
		t.Errorf("%d readings were sent, want 3", readings)
	}
	if s := first.status; s.UnknownRepo != 4 || s.HeldBack != 4 || s.UnknownFolders[0] != work+"/deleted" {
		t.Errorf("got %+v", s)
	}

	// A folder that comes back tells, and without rules nothing is held.
	clone(m, work+"/deleted", shopURL)
	clone(m, work+"/emptied", payrollURL)
	second := collectOnce(t, config)
	second.expect(t, "deleted:github.com/acme/shop")
	if got := fmt.Sprint(second.status.UnknownRepo, second.status.Rules); got != "2 [{exclude acme/payroll 1 [github.com/acme/payroll]}]" {
		t.Errorf("got %s", got)
	}
	config.Options.Exclude = nil
	if sent := collectOnce(t, config).repos(); len(sent) != 3 {
		t.Errorf("sent %v, want the other three", sent)
	}
}

func TestFoldersRepositoriesAreRemembered(t *testing.T) {
	m := testhome.New(t)
	clone(m, testhome.Repo, shopURL)
	clone(m, work+"/hr", payrollURL)
	addWorktree(m, work+"/fix", testhome.Repo)
	greetIn(m, "fix-1", work+"/fix", "main")
	greetIn(m, "hr-1", work+"/hr", "main")
	config := configFor(t, m, "github.com/acme/payroll")
	collectOnce(t, config).expect(t, "fix-1:github.com/acme/shop")

	greetIn(m, "fix-2", work+"/fix", "main")
	greetIn(m, "hr-2", work+"/hr", "")
	m.Remove(work + "/fix")
	m.Remove(work + "/hr/.git")
	after := collectOnce(t, config)
	after.expect(t, "fix-2:github.com/acme/shop")
	if s := after.status; s.UnknownRepo != 0 || s.Rules[0].Sessions != 2 {
		t.Errorf("got %+v", s)
	}

	// Another repository in the same folder doesn't adopt its past.
	clone(m, work+"/hr", shopURL)
	greetIn(m, "hr-3", work+"/hr", "main")
	collectOnce(t, config).expect(t, "hr-3:github.com/acme/shop")
}

func TestExclusionOutlivesItsLink(t *testing.T) {
	m := testhome.New(t)
	clone(m, "/data/tax", payrollURL)
	m.Link(testhome.Home+"/vault", "/data")
	greetIn(m, "tax", "/data/tax", "main")
	config := configFor(t, m, "~/vault")
	collectOnce(t, config).expect(t, "")
	m.Remove(testhome.Home + "/vault")
	if after := collectOnce(t, config); after.text != "" {
		t.Errorf("sent %s", after.text)
	}
}

func TestRecordedRemoteNamesTheRepository(t *testing.T) {
	for agentName, want := range map[string]string{"codex": "nas.example/~/work/shop", "copilot-cli": "github.com/acme/shop"} {
		records, err := os.ReadFile("testdata/planted/" + agentName + ".jsonl")
		must(t, err)
		m := testhome.New(t)
		saveSessions(t, m, agentName, map[string]string{"s": strings.ReplaceAll(string(records), "SESSION", "s")})
		m.Remove(testhome.Repo)
		collectOnce(t, configFor(t, m, "acme/payroll")).expect(t, "s:"+want)

		clone(m, testhome.Repo, "git@github.com:acme/other")
		config := configFor(t, m)
		config.Options.Include = []string{"acme/other"}
		collectOnce(t, config).expect(t, "")
	}
}
