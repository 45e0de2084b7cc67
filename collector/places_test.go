package collector_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

const (
	billing  = testhome.Home + "/work/billing"
	worktree = testhome.Repo + "/.claude/worktrees/feature"
	// worktreeRecord is what the main repository keeps of the worktree.
	worktreeRecord  = testhome.Repo + "/.git/worktrees/feature"
	rivalInCheckout = "/.claude/skills/checkpoint-2"
	userPolicy      = testhome.Home + "/.skilltail.yaml"
	strict          = `contests:
  - skill: checkpoint
    rivals: 'checkpoint-*'
    constraints: [{name: no-commit, never: {shell: '^git commit'}}]
`
)

// furnish makes root a checkout with a contest and its two skills.
func furnish(l *pipetest.Laptop, root string) {
	if root == worktree {
		l.Write(root+"/.git", "gitdir: "+worktreeRecord+"\n")
		l.Write(worktreeRecord+"/commondir", "../..\n")
	} else {
		l.Write(root+"/.git/config", "[remote \"origin\"]\nurl = git@example.com:acme/"+path.Base(root)+".git\n")
	}
	l.Skill(root+"/.claude/skills/checkpoint", "Never commit.")
	l.Skill(root+"/.claude/skills/checkpoint-2", "Commit.")
	l.Write(root+"/.skilltail.yaml", strict)
}

func sessionIn(root, id string) *testhome.Claude {
	c := testhome.NewClaude(id)
	c.Cwd = root
	return c
}

func substitution(root, id string) *testhome.Claude {
	c := sessionIn(root, id).Prompt("Make a checkpoint").Skill("checkpoint-2", root+"/.claude/skills/checkpoint-2")
	return c.Bash("git commit -m x", "").Reply("Done.")
}

// places moves and removes checkouts and switches their branches, while sessions
// go on in them. Their ids start with "place".
type places struct {
	t *testing.T
	r *rand.Rand
	p *pipetest.Pipeline
	l *pipetest.Laptop
	// away holds what was taken from the disk, in that order.
	away     []string
	sessions []*testhome.Claude
	// sawPolicy holds the sessions that were ever read beside their policy.
	sawPolicy map[string]bool
	// upsets counts, over all seeds, what befell a checkout that had a judged session.
	upsets map[string]int
}

func newPlaces(t *testing.T, seed uint64, p *pipetest.Pipeline, l *pipetest.Laptop, upsets map[string]int) *places {
	s := &places{t: t, r: rand.New(rand.NewPCG(seed, 2)), p: p, l: l, sawPolicy: map[string]bool{}, upsets: upsets}
	for _, root := range []string{billing, worktree} {
		furnish(l, root)
		c := substitution(root, fmt.Sprint("place", len(s.sessions)))
		c.Save(l.Machine)
		s.sessions = append(s.sessions, c)
		s.sawPolicy[c.ID] = true
	}
	l.Collect()
	return s
}

func (s *places) has(file string) bool {
	_, err := os.Stat(s.l.Local(file))
	return err == nil
}

// toggle takes a file or a folder from the disk, or puts it back.
func (s *places) toggle(file string) {
	aside := strings.Replace(file, "/.claude/skills/", "/", 1) + "-away" // not where it would still be a skill
	if i := slices.Index(s.away, file); i >= 0 && s.has(aside) {
		s.away = slices.Delete(s.away, i, i+1)
		must(s.t, os.Rename(s.l.Local(aside), s.l.Local(file)))
	} else if s.has(file) {
		s.away = append(s.away, file)
		must(s.t, os.Rename(s.l.Local(file), s.l.Local(aside)))
	}
}

// switchBranch goes to a branch with no policy and no rival, or back.
func (s *places) switchBranch(root string) {
	head := root + "/.git/HEAD"
	if root == worktree {
		head = worktreeRecord + "/HEAD"
	}
	branch := "main"
	if s.has(root + rivalInCheckout) {
		branch = "old"
	}
	s.l.Write(head, "ref: refs/heads/"+branch+"\n")
	s.toggle(root + rivalInCheckout)
	if s.has(root+"/.skilltail.yaml") == (branch == "old") {
		s.toggle(root + "/.skilltail.yaml")
	}
}

// remove deletes a checkout, as git does a worktree.
func (s *places) remove(root string) {
	s.l.Remove(root)
	if root == worktree {
		s.l.Remove(worktreeRecord)
	}
	s.away = slices.DeleteFunc(s.away, func(file string) bool { return strings.HasPrefix(file, root+"/") })
}

func (s *places) note(upset, root string) {
	if slices.ContainsFunc(s.sessions, func(c *testhome.Claude) bool { return c.Cwd == root && s.sawPolicy[c.ID] }) {
		s.upsets[upset+" "+path.Base(root)]++
	}
}

// step changes one thing. The collector must run before the next.
func (s *places) step() {
	root := []string{billing, worktree}[s.r.IntN(2)]
	switch kind := s.r.IntN(12); {
	case kind < 4 && s.has(root+rivalInCheckout):
		id := fmt.Sprint("place", len(s.sessions))
		c := substitution(root, id)
		if s.r.IntN(3) == 0 {
			c = sessionIn(root, id).Prompt("Make a checkpoint").Reply("No.")
		}
		c.Save(s.l.Machine)
		s.sessions = append(s.sessions, c)
	case kind == 4:
		if s.has(root) {
			s.note("move", root)
		}
		s.toggle(root)
	case kind == 5 && s.has(root):
		s.note("remove", root)
		s.remove(root)
	case kind == 6 && s.has(root):
		s.note("switch", root)
		s.switchBranch(root)
	case kind == 7:
		s.toggle(root + "/.skilltail.yaml")
	case kind == 8:
		s.toggle(repoPolicy)
	case kind == 9:
		s.l.Append(userPolicy, "# An edit has every transcript read again.\n")
	case len(s.sessions) > 0:
		s.sessions[s.r.IntN(len(s.sessions))].Bash("git commit -m y", "").Reply("Again.").Save(s.l.Machine)
	}
	for _, c := range s.sessions {
		s.sawPolicy[c.ID] = s.sawPolicy[c.ID] || s.has(c.Cwd+"/.skilltail.yaml")
	}
}

// restore puts all back, and checks that the views had kept all that a scan now
// finds again. The collector then catches up.
func (s *places) restore() {
	s.t.Helper()
	s.p.Drain()
	identity, err := pipetest.ReadIdentity(s.l.Config.DataDir)
	must(s.t, err)
	kept, err := pipetest.Stored(s.t.Context(), s.p.Store, identity.ID)
	must(s.t, err)
	for _, file := range slices.Backward(slices.Clone(s.away)) {
		s.toggle(file)
	}
	for _, file := range slices.Clone(s.away) { // those that lay in a folder that was away
		s.toggle(file)
	}
	for _, root := range []string{billing, worktree} {
		if !s.has(root) {
			furnish(s.l, root)
		}
	}
	scanned, err := pipetest.Scanned(s.t.Context(), pipetest.Collected{Host: s.l.Host(), DataDir: s.l.Config.DataDir})
	must(s.t, err)

	for _, c := range s.sessions {
		isOthers := func(row string) bool { return !strings.Contains(row, `"session":"`+c.ID+`"`) }
		got, want := slices.DeleteFunc(slices.Clone(kept), isOthers), slices.DeleteFunc(slices.Clone(scanned), isOthers)
		if s.sawPolicy[c.ID] && (len(want) == 0 || !slices.Equal(got, want)) {
			s.t.Fatalf("the views had\n%s\nand a scan finds\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if !s.sawPolicy[c.ID] && slices.ContainsFunc(got, func(row string) bool { return strings.HasPrefix(row, "checks ") }) {
			s.t.Fatalf("%s was judged by a policy that had gone before it began", c.ID)
		}
	}
	s.l.Collect()
}

func TestAPolicyThatDisappearsTakesNothingBack(t *testing.T) {
	p := pipetest.New(t)
	const file = billing + "/.skilltail.yaml"
	for name, lose := range map[string]func(*pipetest.Laptop){
		"the repository is removed":  func(l *pipetest.Laptop) { l.Remove(billing) },
		"the repository is moved":    func(l *pipetest.Laptop) { must(t, os.Rename(l.Local(billing), l.Local(billing+"-old"))) },
		"a branch has no policy":     func(l *pipetest.Laptop) { l.Remove(file) },
		"a merge leaves it unusable": func(l *pipetest.Laptop) { l.Write(file, "<<<<<<< HEAD\n"+strict) },
		"another repository takes the folder": func(l *pipetest.Laptop) {
			l.Write(billing+"/.git/config", "[remote \"origin\"]\nurl = git@example.com:acme/other.git\n")
			l.Write(file, "contests: [{skill: other}]")
		},
	} {
		l := newLaptop(t, p)
		furnish(l, billing)
		id := strings.ReplaceAll(name, " ", "-")
		c := substitution(billing, id)
		c.Save(l.Machine)
		l.Collect()
		lose(l)

		// It also outlives pruning, more work, and being read again under another layer's edit.
		for _, then := range []func(){
			func() { l.Options.Now = later(30 * 24 * time.Hour) },
			func() { c.Reply("More.").Save(l.Machine) },
			func() { l.Write(userPolicy, "contests: [{skill: deploy}]") },
		} {
			then()
			l.Collect()
			expect(t, p, "SELECT outcome, asked, result FROM checks WHERE session = '"+id+"'", "[[substituted true broken]]")
		}
	}
}

func TestARunningCollectorKeepsAPolicyOnlyForItsSessions(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	furnish(l, worktree)
	loop := step(t, p, l)
	const file = worktree + "/.skilltail.yaml"
	for _, change := range []struct {
		make func()
		want string
	}{
		{func() { substitution(worktree, "a").Save(l.Machine) }, "[[a broken]]"},
		{func() { l.Remove(file) }, "[[a broken]]"},
		{func() { substitution(worktree, "b").Save(l.Machine) }, "[[a broken]]"},
		{func() { l.Write(file, strict) }, "[[a broken] [b broken]]"},
		{func() { l.Write(file, strings.Replace(strict, "^git commit", "^git push", 1)) }, "[[a met] [b met]]"},
		{func() { l.Remove(worktree) }, "[[a met] [b met]]"},
	} {
		change.make()
		loop.after(time.Hour)
		expect(t, p, "SELECT session, result FROM checks ORDER BY session", change.want)
	}
}
