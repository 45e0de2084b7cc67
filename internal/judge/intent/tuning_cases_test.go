//go:build tuning

package intent

import (
	"cmp"
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var dataDir = flag.String("data", "", "the folder of labelled prompts; see docs/requests.md")

func readLines[Row any](t *testing.T, name string) (rows []Row) {
	t.Helper()
	file, err := os.Open(filepath.Join(*dataDir, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// label is what is known of a prompt.
type label string

const (
	request  label = "recognised"
	nearMiss label = "near misses"
	ordinary label = "ordinary"
)

// trial is one prompt put to one library.
type trial struct {
	library string
	// setting says how the library was changed, and is empty where it wasn't.
	setting string
	label   label
	// candidates holds the evidence for the likeliest skills. Labelled is the
	// position of the one that the label is about, or -1.
	candidates []evidence
	labelled   int
	weight     float64
}

const maxCandidates = 14

func newTrial(base trial, l *Library, prompt string, skill int) trial {
	type candidate struct {
		skill int
		evidence
	}
	var all []candidate
	l.newQuery(OwnWords(prompt)).eachCandidate(math.Inf(-1), func(skill int, e *evidence) { all = append(all, candidate{skill, *e}) })
	rough := func(c candidate) float64 {
		return c.evidence[earlyWeight] + c.evidence[dwelling] + c.evidence[nameShare]
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(rough(b), rough(a)) })
	base.labelled = -1
	for i, c := range all {
		if c.skill == skill {
			base.labelled = len(base.candidates)
		}
		if i < maxCandidates || c.skill == skill {
			base.candidates = append(base.candidates, c.evidence)
		}
	}
	return base
}

// readLibraries gives each library the ordinary prompts, and says whether some
// of those may truly ask for its skills.
func readLibraries(t *testing.T) (libraries map[string]labelledLibrary, aboutCode map[string]bool) {
	type prompt struct {
		Library, Skill, Prompt string
		Asks                   bool
	}
	type library struct {
		Library   string
		AboutCode bool `json:"about_code"`
		Skills    []labelledSkill
	}
	labelled, ordinaries := readLines[prompt](t, "labelled.jsonl"), readLines[prompt](t, "ordinary.jsonl")
	libraries, aboutCode = map[string]labelledLibrary{"everyday": readEveryday(t)}, map[string]bool{}
	for _, l := range readLines[library](t, "libraries.jsonl") {
		found := labelledLibrary{Skills: l.Skills}
		for _, p := range labelled {
			i := slices.IndexFunc(l.Skills, func(s labelledSkill) bool { return p.Library == l.Library && s.Name == p.Skill })
			if i >= 0 && p.Asks {
				l.Skills[i].Asks = append(l.Skills[i].Asks, p.Prompt)
			} else if i >= 0 {
				l.Skills[i].Misses = append(l.Skills[i].Misses, p.Prompt)
			}
		}
		for _, p := range ordinaries {
			found.Ordinary = append(found.Ordinary, p.Prompt)
		}
		libraries[l.Library], aboutCode[l.Library] = found, l.AboutCode
	}
	return libraries, aboutCode
}

// trialsOf tries a library as it is, and as libraries also come: without bodies,
// small, and with half of its prompts as its own examples.
func trialsOf(name string, library labelledLibrary, aboutCode bool) (trials []trial) {
	random := rand.New(rand.NewPCG(1, 2))
	var plain, bare, taught []*Profile
	prompts := 0
	for _, s := range library.Skills {
		plain = append(plain, NewProfile(Skill{Name: s.Name, Description: s.Description, Body: s.Body}))
		bare = append(bare, NewProfile(Skill{Name: s.Name, Description: s.Description}))
		taught = append(taught, plain[len(plain)-1].WithExamples(s.Asks[:len(s.Asks)/2], s.Misses[:len(s.Misses)/2]))
		prompts += len(s.Asks) + len(s.Misses)
	}
	small := func(first *Profile) *Library {
		chosen := []*Profile{first}
		for _, i := range random.Perm(len(plain))[:3] {
			if plain[i] != first {
				chosen = append(chosen, plain[i])
			}
		}
		return NewLibrary(chosen)
	}
	whole, withoutBodies, withExamples := NewLibrary(plain), NewLibrary(bare), NewLibrary(taught)

	// Libraries count about equally, however many prompts they have.
	weight := min(400/float64(prompts), 2)
	for i, s := range library.Skills {
		for _, set := range []struct {
			label
			prompts []string
		}{{request, s.Asks}, {nearMiss, s.Misses}} {
			for n, prompt := range set.prompts {
				trials = append(trials,
					newTrial(trial{library: name, label: set.label, weight: weight}, whole, prompt, i),
					newTrial(trial{library: name, setting: "no bodies", label: set.label, weight: weight / 3}, withoutBodies, prompt, i),
					newTrial(trial{library: name, setting: "four skills", label: set.label, weight: weight / 4}, small(plain[i]), prompt, 0))
				if n >= len(set.prompts)/2 {
					trials = append(trials, newTrial(trial{library: name, setting: "examples", label: set.label, weight: weight / 2}, withExamples, prompt, i))
				}
			}
		}
	}
	for _, prompt := range library.Ordinary {
		if aboutCode {
			trials = append(trials, newTrial(trial{library: name, setting: "about code", label: ordinary, weight: 0.3}, whole, prompt, -1))
			continue
		}
		trials = append(trials,
			newTrial(trial{library: name, label: ordinary, weight: 3}, whole, prompt, -1),
			newTrial(trial{library: name, setting: "no bodies", label: ordinary, weight: 1}, withoutBodies, prompt, -1),
			newTrial(trial{library: name, setting: "four skills", label: ordinary, weight: 1}, small(plain[random.IntN(len(plain))]), prompt, -1),
			newTrial(trial{library: name, setting: "examples", label: ordinary, weight: 1}, withExamples, prompt, -1))
	}
	return trials
}
