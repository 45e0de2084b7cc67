package similar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func skipNone(_, _ int) bool { return false }

func described(name, description string) Skill { return Skill{Name: name, Description: description} }

func TestTwoSkills(t *testing.T) {
	check := func(want bool, a, b Skill) {
		t.Helper()
		if got := Suggest([]Skill{a, b}, skipNone); (len(got) == 1) != want {
			t.Errorf("suggested %+v, want a suggestion: %v", got, want)
		}
	}
	checkpoint := described("checkpoint", "Save a hand-over note of the current work, so that a later session can resume.")
	check(true, checkpoint, described("checkpoint-2", "Checkpoint the work: write a note and commit it."))
	check(true, checkpoint, described("bookmark", "Saves notes on current work for resuming in later sessions."))
	check(false, checkpoint, described("tide-tables", "Look up the tides at a harbour."))
	check(false, described("knit", "Use this skill when the user asks about wool."), described("bake", "Use this skill when the user asks about bread."))
	check(false, described("sketch", "Draws charts. Do not use for spreadsheet formulas or pivot tables."), described("spreadsheet", "Formulas and pivot tables."))
	check(true, described("zhoubao", "根据提交记录生成每周工作报告"), described("weekly", "根据提交记录整理每周工作报告"))
	check(true, described("skill-smith", "Create and edit skills."), described("making-skills", "Use when creating skills."))
	check(true, described("tide-expert", "Predicts tides from harmonics."), described("tide-patterns", "Tides and how to predict them."))
	check(false, described("wool-prices", "Fetch today's wool prices."), described("grain-prices", "Fetch today's grain prices."))
	check(false, Skill{}, Skill{})
}

func TestReasonAndSkipping(t *testing.T) {
	library := []Skill{described("invoices", "Send invoices to customers."), described("tides", "Harbour tides."), described("billing", "Sending an invoice to a customer.")}
	pairs := Suggest(library, skipNone)
	if len(pairs) != 1 || pairs[0].A != 0 || pairs[0].B != 2 || !slices.Equal(pairs[0].Words, []string{"invoices", "send", "customers"}) {
		t.Errorf("got %+v", pairs)
	}
	if pairs := Suggest(library, func(a, b int) bool { return a+b == 2 }); len(pairs) > 0 {
		t.Errorf("a skipped pair was suggested: %+v", pairs)
	}
}

// scoreOf is 0 for a pair that isn't suggested.
func scoreOf(a, b Skill, others ...Skill) float64 {
	for _, p := range Suggest(append([]Skill{a, b}, others...), skipNone) {
		if p.A == 0 && p.B == 1 {
			return p.Score
		}
	}
	return 0
}

func from(origin string, skill Skill) Skill {
	skill.Origins = []string{origin}
	return skill
}

func saying(body string, skill Skill) Skill {
	skill.Body = body
	return skill
}

const (
	mooring = "Approach the quay against the current, hang fenders, throw the bow line and cleat the springs."
	baking  = "Knead flour with yeast and salt, proof the dough overnight, score each loaf and bake with steam."
)

func TestOriginsAndReferences(t *testing.T) {
	moor := described("moor", "Moor a boat at a berth in the harbour.")
	berth := described("berth", "Find a berth in the harbour to moor a boat.")
	apart := scoreOf(from("x", moor), from("y", berth))
	if together := scoreOf(from("x", moor), from("x", berth)); apart == 0 || together >= apart {
		t.Errorf("siblings score %v, and strangers %v", together, apart)
	}
	for _, call := range []string{"Then run /berth.", "See `boats:berth`.", "Use the **berth** skill.", "Read ../berth/SKILL.md", "$berth"} {
		caller := saying(mooring+"\n"+call, moor)
		if scoreOf(caller, berth) > 0 || scoreOf(from("x", caller), from("x", berth)) > 0 {
			t.Errorf("a skill that says %q is a rival of berth", call)
		}
		if scoreOf(from("x", caller), from("y", berth)) == 0 {
			t.Errorf("%q was taken to mean another collection's skill", call)
		}
	}
	if scoreOf(saying(mooring+" Pick a berth from /berth/list.txt.", moor), berth) == 0 {
		t.Error("a plain word or a path was taken for a call")
	}

	second := described("moor-2", "Moor a boat, and log it.")
	if scoreOf(from("x", moor), from("x", saying(mooring+" Unlike /moor, it logs.", second))) == 0 {
		t.Error("a second take on a name isn't suggested")
	}
	if scoreOf(moor, saying("Run /moor.", second)) > 0 {
		t.Error("a skill that only calls another is its rival")
	}
	alias := moor
	alias.Name = "tie-up"
	if got := scoreOf(from("x", moor), from("x", alias)); got != 1 {
		t.Errorf("a copy under another name scores %v", got)
	}
}

func TestASeriesDividesOneField(t *testing.T) {
	const inHarbour, atSea = "Moor a boat at a berth in the harbour.", "Moor a boat at a buoy off the harbour."
	inSeries := func(a, b Skill) bool {
		vocab := newVocabulary()
		jobs := newJobList(vocab)
		profiles := profilesOf([]Skill{a, b}, vocab, jobs)
		return compare(profiles[0], profiles[1], jobs).inSeries
	}
	berth := from("x", described("boat-berth", inHarbour))
	if !inSeries(berth, from("x", described("boat-buoy", atSea))) {
		t.Error("siblings whose names share a word are no series")
	}
	if inSeries(berth, from("x", described("buoy", atSea))) || inSeries(berth, from("y", described("boat-buoy", atSea))) {
		t.Error("unlike names or strangers make a series")
	}
}

func TestASkillThatServesARivalIsNone(t *testing.T) {
	own := described("moor", "Moor a boat at a berth in the harbour.")
	doer := from("x", saying(mooring, described("berth", "Find a berth in the harbour to moor a boat.")))
	servant := from("x", saying(baking, described("moor-setup", "Set how to moor a boat at a berth in the harbour, for /berth.")))
	if scoreOf(own, servant) == 0 {
		t.Fatal("the servant isn't alike enough to show anything")
	}
	if scoreOf(own, servant, doer) > 0 || scoreOf(own, doer, servant) == 0 {
		t.Errorf("got %+v", Suggest([]Skill{own, doer, servant}, skipNone))
	}
}

func TestBodiesCountUnlessATemplateMadeThem(t *testing.T) {
	moor, dock := described("moor", "Bring a boat alongside."), described("dock", "Dock a boat safely.")
	if scoreOf(saying(mooring, moor), saying(baking, dock)) > 0 {
		t.Error("unlike bodies are suggested")
	}
	moor, dock = saying(mooring, moor), saying(mooring, dock)
	if scoreOf(moor, dock) == 0 {
		t.Error("like bodies aren't suggested")
	}
	if scoreOf(moor, dock, saying(mooring, described("knit", "Wool.")), saying(mooring, described("bake", "Bread."))) > 0 {
		t.Error("a template's line makes rivals")
	}
}

func TestSharedRequestsRaiseAPair(t *testing.T) {
	moor, dock := described("moor", "Moor a boat at the quay."), described("dock", "Dock or moor a boat at the quay.")
	before := scoreOf(moor, dock)
	moor.Requests, dock.Requests = []string{"a", "b", "b", "c"}, []string{"b", "c", "d"}
	if pairs := Suggest([]Skill{moor, dock}, skipNone); len(pairs) != 1 || pairs[0].Requests != 2 || pairs[0].Score <= before {
		t.Errorf("got %+v, and %v without requests", pairs, before)
	}
}

func randomLibrary(skills, words int) (library []Skill) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int) string {
		var b strings.Builder
		for range length {
			fmt.Fprintf(&b, "w%d ", random.IntN(1+random.IntN(words)))
		}
		return b.String()
	}
	for range skills {
		library = append(library, Skill{Name: text(2), Description: text(40), Body: text(300)})
	}
	return library
}

func TestSuggestionsAreRankedBoundedAndRepeatable(t *testing.T) {
	library := randomLibrary(200, 12)
	pairs := Suggest(library, skipNone)
	if len(pairs) != perSkill*len(library) {
		t.Errorf("%d suggestions among %d look-alikes", len(pairs), len(library))
	}
	for i, p := range pairs {
		if p.A >= p.B || p.Score < minScore || p.Score > 1 || i > 0 && p.Score > pairs[i-1].Score {
			t.Fatalf("pair %d is %+v", i, p)
		}
	}
	if fmt.Sprint(pairs) != fmt.Sprint(Suggest(library, skipNone)) {
		t.Error("a second run differs")
	}
}

func BenchmarkSuggest(b *testing.B) {
	library := randomLibrary(1500, 5000)
	for b.Loop() {
		Suggest(library, skipNone)
	}
}
