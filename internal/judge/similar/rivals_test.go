package similar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func skipNone(_, _ int) bool { return false }

func TestTwoSkills(t *testing.T) {
	check := func(want bool, a, b Skill) {
		t.Helper()
		if got := Suggest([]Skill{a, b}, skipNone); (len(got) == 1) != want {
			t.Errorf("suggested %+v, want a suggestion: %v", got, want)
		}
	}
	checkpoint := Skill{"checkpoint", "Save a hand-over note of the current work, so that a later session can resume."}
	check(true, checkpoint, Skill{"checkpoint-2", "Checkpoint the work: write a note and commit it."})
	check(true, checkpoint, Skill{"bookmark", "Saves notes on current work for resuming in later sessions."})
	check(false, checkpoint, Skill{"tide-tables", "Look up the tides at a harbour."})
	check(false, Skill{"knit", "Use this skill when the user asks about wool."}, Skill{"bake", "Use this skill when the user asks about bread."})
	check(false, Skill{"sketch", "Draws charts. Do not use for spreadsheet formulas or pivot tables."}, Skill{"spreadsheet", "Formulas and pivot tables."})
	check(true, Skill{"zhoubao", "根据提交记录生成每周工作报告"}, Skill{"weekly", "根据提交记录整理每周工作报告"})
	check(false, Skill{}, Skill{})
}

func TestReasonAndSkipping(t *testing.T) {
	library := []Skill{{"invoices", "Send invoices to customers."}, {"tides", "Harbour tides."}, {"billing", "Sending an invoice to a customer."}}
	pairs := Suggest(library, skipNone)
	if len(pairs) != 1 || pairs[0].A != 0 || pairs[0].B != 2 || !slices.Equal(pairs[0].Words, []string{"invoices", "send", "customers"}) {
		t.Errorf("got %+v", pairs)
	}
	if pairs := Suggest(library, func(a, b int) bool { return a+b == 2 }); len(pairs) > 0 {
		t.Errorf("a skipped pair was suggested: %+v", pairs)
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
		library = append(library, Skill{text(2), text(40)})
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
