package similar

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryJobIsWellFormed(t *testing.T) {
	for line := range strings.Lines(jobLines) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		_, phrases, _ := strings.Cut(line, ": ")
		for text := range strings.SplitSeq(phrases, ", ") {
			// A phrase that fillers cut down to one word would fit far too much.
			left := splitAboutSkills(text)
			if len(left) == 0 || len(left) == 1 && left[0].Text != strings.ReplaceAll(text, "-", " ") {
				t.Errorf("too little is left of %q in %q", text, line)
			}
		}
	}
}

func TestPhrasesFitInAnyFormAndOrder(t *testing.T) {
	vocab := newVocabulary()
	jobs := newJobList(vocab)
	reviewing := slices.Index(jobs.names, "reviewing code")
	for text, want := range map[string]bool{
		"Code reviews":                          true,
		"Reviewing the legacy code":             true,
		"Reviews a pull request":                true,
		"Review films, books, plays, and codes": false,
	} {
		counts := jobs.count(vocab.terms(splitAboutSkills(text), map[int]string{}))
		if got := counts[reviewing] > 0; got != want {
			t.Errorf("%q names the job: %v, want %v", text, got, want)
		}
	}
}

func TestOneJobInDifferentWords(t *testing.T) {
	retro := from("x", saying(mooring, described("retrospective", "Hold a retrospective on the week.")))
	body := baking + " Hang fenders."
	postmortem := from("y", saying(body, described("postmortem", "Collect lessons learned in a postmortem.")))
	pairs := Suggest([]Skill{retro, postmortem}, skipNone)
	if len(pairs) != 1 || pairs[0].Words[0] != "looking back" {
		t.Errorf("got %+v", pairs)
	}
	if scoreOf(retro, from("y", saying(body, described("knit", "Knit a scarf. Good during a postmortem.")))) > 0 {
		t.Error("a word in passing makes a rival")
	}
}

func TestASubjectNarrowsAJob(t *testing.T) {
	django := from("x", described("django-security", "Find Django vulnerabilities."))
	if scoreOf(django, from("y", described("perl-security", "Security audit of Perl."))) > 0 {
		t.Error("one job for two subjects is suggested")
	}
	if scoreOf(django, from("y", described("django-pentest", "Pentest Django by OWASP."))) == 0 {
		t.Error("one job for one subject isn't suggested")
	}
}

func TestOnlyTheBestMatchInACollectionIsRaised(t *testing.T) {
	own := described("retrospective", "Hold a retrospective on the week.")
	best := described("weekly-retrospective", "A retrospective on the week.")
	second := described("postmortem", "A postmortem or retrospective, with lessons learned.")
	alone := scoreOf(from("x", own), from("y", second), from("z", best))
	if beaten := scoreOf(from("x", own), from("y", second), from("y", best)); beaten >= alone {
		t.Errorf("a collection's second match scores %v, and its only match %v", beaten, alone)
	}
}
