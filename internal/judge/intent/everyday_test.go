package intent

import (
	"os"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
)

type labelledSkill struct {
	Name, Description, Body string
	Asks, Misses            []string
}

type labelledLibrary struct {
	Skills   []labelledSkill
	Ordinary []string
}

func readEveryday(t testing.TB) (everyday labelledLibrary) {
	t.Helper()
	text, err := os.ReadFile("testdata/everyday.yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &everyday)
	}
	if err != nil {
		t.Fatal(err)
	}
	return everyday
}

func libraryOf(skills []labelledSkill) *Library {
	var profiles []*Profile
	for _, s := range skills {
		profiles = append(profiles, NewProfile(Skill{Name: s.Name, Description: s.Description, Body: s.Body}))
	}
	return NewLibrary(profiles)
}

func asks(l *Library, prompt string, skill int) bool {
	match := l.Match(prompt)
	return match.Of(skill).Grade == Asked
}

// The weights were fitted on these prompts among others, so this guards against
// a slip, and is no measure of accuracy.
func TestEverydayPromptsAreToldApartInLibrariesOfAnySize(t *testing.T) {
	everyday := readEveryday(t)
	whole := libraryOf(everyday.Skills)
	var requests, others int
	var missed, mistaken []string
	for i, skill := range everyday.Skills {
		alone := libraryOf(everyday.Skills[i : i+1])
		for _, prompt := range slices.Concat(skill.Asks, skill.Misses, everyday.Ordinary) {
			for _, asked := range []bool{asks(whole, prompt, i), asks(alone, prompt, 0)} {
				isRequest := slices.Contains(skill.Asks, prompt)
				if isRequest {
					requests++
				} else if slices.Contains(skill.Misses, prompt) {
					others++
				}
				if isRequest && !asked {
					missed = append(missed, skill.Name+": "+prompt)
				} else if asked && !isRequest {
					mistaken = append(mistaken, skill.Name+": "+prompt)
				}
			}
		}
	}
	if len(missed) > requests/10 {
		t.Errorf("missed %d of %d requests: %q", len(missed), requests, missed)
	}
	if len(mistaken) > others/5 {
		t.Errorf("took %d prompts for requests, beside %d near misses: %q", len(mistaken), others, mistaken)
	}
}
