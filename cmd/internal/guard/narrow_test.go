package guard_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/stash"
	"github.com/skilltail/skilltail/internal/judge/policy"
	"github.com/skilltail/skilltail/internal/judge/session"
	"github.com/skilltail/skilltail/internal/judge/shell"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

var skillNames = []string{"handover", "handover-2", "notes", "deploy", "review", "null"}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// scatterSkills installs copies whose folders, names and links disagree in many
// ways, and returns paths that lead into them.
func scatterSkills(r *rand.Rand, m *testhome.Machine, skillsDir string) (files []string) {
	for i, root := range []string{testhome.Repo + "/" + skillsDir, testhome.Home + "/" + skillsDir, testhome.Home + "/" + skillsDir + "/group", testhome.Repo + "/web/" + skillsDir} {
		if i == 0 && r.IntN(4) == 0 {
			m.Write("/opt/team/README", "")
			m.Link(root, "/opt/team")
			root = "/opt/team"
		}
		for _, j := range r.Perm(len(skillNames))[:3] {
			dir := root + "/" + skillNames[j]
			if r.IntN(3) == 0 {
				target := fmt.Sprintf("/opt/library/%d-%d", i, j)
				m.Link(dir, target)
				files, dir = append(files, dir+"/SKILL.md"), target
			}
			if r.IntN(4) == 0 {
				target := fmt.Sprintf("/opt/pack/%d-%d", i, j)
				m.Link(dir+"/SKILL.md", target+"/SKILL.md")
				files, dir = append(files, dir+"/SKILL.md"), target
			}
			header := pick(r, "---\nname: %s\ndescription: d\n---\n", "---\r\nname: %s\r\ndescription: d\r\n---\r\n", "---\ndescription: d\nname: '%s'\n---\n",
				"---\nname: %s\ndescription: a: b\n---\n", "---\nname: >\n  %s\n---\n", "---\nname: %s\ndescription: unclosed\n", "---\nname: null\ndescription: d\nName: %s\n---\n")
			m.Write(dir+"/"+pick(r, "SKILL.md", "SKILL.md", "SKILL.md", "skill.md"), fmt.Sprintf(header, pick(r, skillNames[j], pick(r, skillNames...), "Handover"))+pick(r, "One.", "Two."))
			files = append(files, dir, dir+"/SKILL.md", dir+"/scripts/gone.sh")
		}
	}
	command := path.Join(testhome.Home, ".claude/commands", pick(r, "", "team"), pick(r, skillNames...)+".md")
	m.Write(command, "Do it.")
	return append(files, command)
}

func agentNamed(name string) *agent.Agent {
	all := agents.All()
	return all[slices.IndexFunc(all, func(a *agent.Agent) bool { return a.Name == name })]
}

func TestCachedCoversRemindAsTheFullInventoryDoes(t *testing.T) {
	reminded := 0
	for seed := range uint64(40) {
		r, m := rand.New(rand.NewPCG(seed, 2)), testhome.New(t)
		d := pick(r, dialects()...)
		scatterSkills(r, m, d.skills)
		sender, cache := agentNamed(d.name), stash.In(t.TempDir())
		rules := &policy.Policy{Contests: []policy.Contest{
			{Skill: "handover", Rivals: []string{pick(r, "handover-*", "notes")}, Remind: true},
			{Skill: pick(r, skillNames[2:]...), Scope: pick(r, "", schema.ScopePersonal), Remind: true},
		}}
		remind := func(finder *skills.Finder, inventory func(skills.Focus) *skills.Inventory) (all []session.Reminder) {
			l := session.Lookout{World: &session.World{Skills: finder}, StartDir: testhome.Repo, Real: m.Host().Disk.Real, Inventory: inventory, Policy: rules}
			for _, name := range skillNames {
				all = append(all, l.Reminders("Use the "+name+" skill", session.FirstPrompt)...)
			}
			return all
		}
		plain := skills.NewFinder(m.Host(), agents.All(), func(fault.Fault) {})
		want := remind(plain, func(skills.Focus) *skills.Inventory { return plain.Inventory(sender, testhome.Repo, nil) })
		reminded += len(want)
		for _, state := range []string{"empty", "filled"} {
			finder := skills.NewFinder(m.Host(), agents.All(), func(fault.Fault) {})
			finder.UseCache(cache, time.Now().Add(time.Minute)) // nothing changes any more
			if got := remind(finder, finder.Outline(sender, testhome.Repo).Narrow); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, %s, %s cache:\n got %+v\nwant %+v", seed, d.name, state, got, want)
			}
		}
	}
	if reminded < 20 {
		t.Errorf("the cases are too weak: %d reminders", reminded)
	}
}

func TestNarrowedInventoriesDecideAsTheFullOneDoes(t *testing.T) {
	var rivalsMet, leftOut int
	for seed := range uint64(100) {
		r, m := rand.New(rand.NewPCG(seed, 1)), testhome.New(t)
		d := pick(r, dialects()...)
		files := scatterSkills(r, m, d.skills)
		sender := agentNamed(d.name)
		finder := skills.NewFinder(m.Host(), agents.All(), func(fault.Fault) {})
		all, outline := finder.Inventory(sender, testhome.Repo, nil), finder.Outline(sender, testhome.Repo)
		full := session.Lookout{
			World: &session.World{Skills: finder, Disk: m.Host().Disk}, StartDir: testhome.Repo, Real: m.Host().Disk.Real,
			Inventory: func(skills.Focus) *skills.Inventory { return all },
			Policy: &policy.Policy{Contests: []policy.Contest{
				{Skill: "handover", Rivals: []string{pick(r, "handover-*", "notes", "*")}, Guard: policy.GuardDeny},
				{Skill: pick(r, skillNames[1:]...), Scope: pick(r, "", schema.ScopePersonal), Guard: pick(r, policy.GuardOff, policy.GuardDeny)},
			}},
		}
		narrowed := full
		narrowed.Inventory = outline.Narrow
		leftOut += len(all.Copies) - len(outline.Narrow(skills.Focus{Names: []string{"handover"}}).Copies)
		agree := func(what string, ask func(*session.Lookout) any) {
			want, got := ask(&full), ask(&narrowed)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, %s, %s:\n got %+v\nwant %+v", seed, d.name, what, got, want)
			}
			rivalsMet += reflect.ValueOf(want).Len()
		}
		for _, name := range append([]string{"Handover", "team:notes", "absent"}, skillNames...) {
			agree("load "+name, func(l *session.Lookout) any { return l.Load(agent.Load{Name: name, IfInstalled: seed%2 == 0}) })
			agree("edit "+name, func(l *session.Lookout) any { return l.AskedToChange("Edit the " + name + " skill") })
		}
		for _, file := range files {
			agree("load from "+file, func(l *session.Lookout) any { return l.Load(agent.Load{Dir: path.Dir(file)}) })
			agree("run "+file, func(l *session.Lookout) any {
				return l.Call(agent.Call{}, shell.Analysis{Accesses: []shell.Access{{Op: shell.Run, Path: file}}})
			})
		}
	}
	if rivalsMet < 500 || leftOut < 100 {
		t.Errorf("the cases are too weak: %d rivals met, %d copies left out", rivalsMet, leftOut)
	}
}
