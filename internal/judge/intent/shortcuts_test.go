package intent

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/judge/words"
)

// jumble joins up to six pieces, with and without spaces.
func jumble(r *rand.Rand, pieces []string) string {
	var line strings.Builder
	for range 1 + r.IntN(6) {
		line.WriteString(pieces[r.IntN(len(pieces))])
		line.WriteString([]string{"", "", "", " ", " ", "  ", "\t"}[r.IntN(7)])
	}
	return strings.TrimSpace(line.String())
}

func TestNoLineOfOutputIsRuledOutByItsFirstWord(t *testing.T) {
	pieces := strings.Fields(`
		> $ ❯ ➜ │ ┃ | ⎿ ⏺ ● ✓ ✔ ✗ ✘ × { } - --- + +++ = === @ @@ / // /* * # ## [ ] ( : . ~ % " 1 12 2031 2031-04-05 10:20 10:20:30
		Apr ERROR ERR WARN INFO FAIL PASS npm error warn TypeError exception Warning fatal panic remote hint [E1] at File
		Traceback goroutine diff --git main.go dev@box fix the I é 修`)
	r := rand.New(rand.NewPCG(1, 2))
	var matched, ruledOut int
	for range 100_000 {
		line := jumble(r, pieces)
		isOutput := outputLine().MatchString(line)
		switch {
		case isOutput && !mayBeOutput(line):
			t.Fatalf("%q is ruled out", line)
		case isOutput:
			matched++
		case !mayBeOutput(line):
			ruledOut++
		}
	}
	if matched < 1000 || ruledOut < 1000 {
		t.Errorf("only %d lines are output, and %d ruled out", matched, ruledOut)
	}
}

func TestProhibitionsAreCutClauseByClauseAsFromTheWholeLine(t *testing.T) {
	pieces := strings.Fields(`. , ; : ! ? ( ) ， 。 but and please just don't Don’t DONT done never Without 不要 不用 无需 不 deploy é`)
	pieces = append(pieces, "do not", "no need to", "No need for", "\xff")
	r := rand.New(rand.NewPCG(3, 4))
	for range 30_000 {
		line := jumble(r, pieces) + jumble(r, pieces)
		if got, want := withoutProhibitions(line), prohibition().ReplaceAllString(line, ","); got != want {
			t.Fatalf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestNoCallByNameIsRuledOut(t *testing.T) {
	library := libraryOf([]labelledSkill{{Name: "save"}})
	pieces := strings.Fields("/ /save $save save SKILL skill sKill use src ( , ) : é don't without `")
	r := rand.New(rand.NewPCG(9, 10))
	calls := 0
	for range 30_000 {
		prompt := jumble(r, pieces) + "\n" + jumble(r, pieces)
		var want []int
		for line := range typedLines(prompt) {
			want = append(want, library.namedInLine(line)...)
		}
		calls += len(want)
		if got := library.namedIn(prompt); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("%q names %v, want %v", prompt, got, want)
		}
	}
	if calls < 1000 {
		t.Errorf("only %d calls were tried", calls)
	}
}

func TestPlainWordsAreWrittenAsAnyOthers(t *testing.T) {
	pieces := strings.Fields(`fix The it's , . - -- --force a-b (x) "y" src/a.go a_b a@b x=1 \ CI/CD plan.pdf Node.js 修 é`)
	pieces = append(pieces, "\u00a0", "\x00", "\r")
	r := rand.New(rand.NewPCG(11, 12))
	for range 30_000 {
		line := jumble(r, pieces) + " " + jumble(r, pieces)
		var got, want strings.Builder
		writeWords(&got, line)
		for token := range tokens(line) {
			want.WriteString(asWords(token) + " ")
		}
		if got.String() != want.String() {
			t.Fatalf("%q gives %q, want %q", line, got.String(), want.String())
		}
	}
}

func TestImperatives(t *testing.T) {
	own := OwnWords("OK, please run (all) the tests and then fix them. The build is red, do we care?\n" +
		"Testing is slow; tag one two three four five six seven eight")
	want := []string{"run all the tests", "fix them", "tag one two three four five six seven"}
	if got := slices.Collect(imperatives(strings.ToLower(own))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAProfileFindsExactlyItsTermsAndPairs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for size := range 60 {
		terms := []words.Term{0, math.MaxUint64}
		for range 2 * size {
			terms = append(terms, words.Term(r.Uint64()>>r.IntN(3)))
		}
		r.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		b := profileBuilder{Profile: new(Profile), position: map[words.Term]int{}}
		for _, term := range terms[:size] {
			b.usage(term)
			b.pairs = append(b.pairs, pairOf(term, 0))
		}
		p := b.finish()
		for i, term := range terms {
			u, found := p.find(term)
			if found != (i < size) || found && u.term != term || p.hasPair(term, 0) != (i < size) {
				t.Fatalf("a profile of %d is wrong about term %d, %x", size, i, term)
			}
		}
	}
}

// crowded returns a library of more skills than a sieve has bits, and prompts for it.
func crowded(t testing.TB) (skills []labelledSkill, prompts []string) {
	everyday := readEveryday(t)
	prompts = everyday.Ordinary
	for _, skill := range everyday.Skills {
		prompts = slices.Concat(prompts, skill.Asks, skill.Misses)
	}
	r := rand.New(rand.NewPCG(7, 8))
	for i := range 100 {
		skill := everyday.Skills[i%len(everyday.Skills)]
		skill.Name += fmt.Sprint("-", i)
		for range 20 {
			skill.Body += prompts[r.IntN(len(prompts))] + "\n"
		}
		skills = append(skills, skill)
	}
	return skills, prompts
}

func TestTheSieveChangesNoMatch(t *testing.T) {
	skills, prompts := crowded(t)
	sifted, plain := libraryOf(skills), libraryOf(skills)
	all := slots{math.MaxUint64}
	plain.sieve = sieve{terms: all, pairs: slices.Repeat([]slots{all}, len(plain.sieve.pairs)), claims: all, triggers: all}
	for _, prompt := range prompts {
		if got, want := sifted.Match(prompt).Fits, plain.Match(prompt).Fits; !slices.Equal(got, want) {
			t.Fatalf("%q fits %v, want %v", prompt, got, want)
		}
	}
}

func TestPairsWeighAsIfEachSkillWereAsked(t *testing.T) {
	skills, prompts := crowded(t)
	library := libraryOf(skills)
	for _, prompt := range slices.Concat(prompts, prompts) {
		q := library.newQuery(OwnWords(prompt + " " + prompt))
		for skill, o := range q.overlaps() {
			var counted uint64
			var want float64
			for i := 1; i < len(q.order); i++ {
				first, second := q.terms[q.order[i-1]], q.terms[q.order[i]]
				both := uint64(1)<<q.order[i-1] | 1<<q.order[i]
				if o.held&both == both && counted&both != both && library.profiles[skill].hasPair(first.Term, second.Term) {
					counted |= both
					want += first.weight + second.weight
				}
			}
			if o.pairs != want {
				t.Fatalf("the pairs of %q weigh %v for skill %d, want %v", prompt, o.pairs, skill, want)
			}
		}
	}
}

func TestOnlyAWordOfANameSetsSkillsApart(t *testing.T) {
	skills, prompts := crowded(t)
	library := libraryOf(skills[:30])
	for _, prompt := range prompts {
		q := library.Match(prompt).query
		for a, first := range library.profiles {
			for b, second := range library.profiles {
				if !q.named.mayHold(a) && !q.named.mayHold(b) && q.setsApart(first, second) {
					t.Fatalf("%q sets %s apart from %s", prompt, skills[a].Name, skills[b].Name)
				}
			}
		}
	}
}

func TestLeavingOutPoorFitsEarlyChangesNoOther(t *testing.T) {
	skills, prompts := crowded(t)
	library := libraryOf(skills)
	for _, prompt := range prompts {
		all := library.match(prompt, math.Inf(-1)).Fits
		for least, match := range map[Grade]func(string) Match{Related: library.Match, Plausible: library.MatchPlausible} {
			want := slices.DeleteFunc(slices.Clone(all), func(fit Fit) bool { return fit.Grade < least })
			clear(library.nameWeights) // only a name that is not weighed yet is spared
			if got := match(prompt).Fits; !slices.Equal(got, want) {
				t.Fatalf("%q fits %v, want %v", prompt, got, want)
			}
		}
	}
}

func TestSkillsWithOtherTextsHaveOtherDigests(t *testing.T) {
	seen := map[string]Skill{}
	for _, skill := range []Skill{
		{}, {Name: "a"}, {Description: "a"}, {Body: "a"}, {Examples: []string{"a"}}, {NotExamples: []string{"a"}},
		{Name: "a", Description: "b"}, {Name: "ab"}, {Examples: []string{"a", "b"}}, {Examples: []string{"a\n1 b"}},
	} {
		if other, ok := seen[skill.Digest()]; ok {
			t.Errorf("%+v has the digest of %+v", skill, other)
		}
		seen[skill.Digest()] = skill
	}
}

// BenchmarkMatch has a library of 100 skills, which has met the prompts' words before.
func BenchmarkMatch(b *testing.B) {
	skills, prompts := crowded(b)
	library := libraryOf(skills)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		library.Match(prompts[i%len(prompts)])
	}
}

// BenchmarkFirstMatch also makes the 100 profiles and their library.
func BenchmarkFirstMatch(b *testing.B) {
	skills, prompts := crowded(b)
	b.ReportAllocs()
	for b.Loop() {
		libraryOf(skills).Match(prompts[0])
	}
}
