package similar

import (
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
			text = strings.Trim(text, `"()`)
			left := splitAboutSkills(text)
			if len(left) == 0 || len(left) == 1 && left[0].Text != strings.ReplaceAll(text, "-", " ") {
				t.Errorf("too little is left of %q in %q", text, line)
			}
		}
	}
}

func TestWhichJobsASkillNames(t *testing.T) {
	jobs := newJobList(newVocabulary())
	for _, c := range []struct{ name, description, want string }{
		{"x", "Code reviews", "reviewing code"},
		{"x", "Reviewing the tangled code", "reviewing code"},
		{"x", "Reviews a pull request", "reviewing code"},
		{"x", "Review films, books, plays, and codes", ""},
		{"x", "Reads the review. Codes it.", ""},
		{"x", "Handles code review feedback", "answering a review"},
		{"x", "Debug it, before any code review", "debugging"},
		{"x", "Takes over from /deploy", ""},
		{"x", "Draws a poster as a .pdf", "making images"},
		{"x", "Starts a design system", "making a design system"},
		{"x", "Advises on system design", "designing an architecture"},
		{"x", "Follows the spec", ""},
		{"x", "Drafts the spec", "writing a specification"},
		{"spec", "Asks what you want", "writing a specification"},
	} {
		var got []string
		for _, w := range jobs.weigh(statementOf(described(c.name, c.description), "")) {
			got = append(got, jobs.names[w.term])
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: %q names %q, want %q", c.name, c.description, got, c.want)
		}
	}
}

func TestASectionOnUseEndsAtItsExceptions(t *testing.T) {
	const body = "# Moor\n## When to use\n- At a quay\n**Exceptions:**\n- At sea\n## Steps\nHang fenders.\n"
	if got := whenToUse(body); got != "- At a quay\n" {
		t.Errorf("got %q", got)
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

func TestATechnologyInOneNameSetsAPairApart(t *testing.T) {
	general := from("x", described("bug-hunt", "Debug a crash, and find its root cause."))
	const description = "Debug an Android crash, and find its root cause."
	named, unnamed := from("y", described("android-hunt", description)), from("y", described("crash-hunt", description))
	if narrow, wide := scoreOf(general, named), scoreOf(general, unnamed); narrow >= wide {
		t.Errorf("named for Android it scores %v, and otherwise %v", narrow, wide)
	}
}

func TestOnlyTheBestMatchInACollectionIsRaised(t *testing.T) {
	own := described("retrospective", "Hold a retrospective on the week.")
	best := described("weekly-retrospective", "A retrospective on the week.")
	second := described("postmortem", "A postmortem or retrospective, with lessons learned.")
	seconds := described("post-mortem", "A postmortem or retrospective, with the lessons learned.")
	alone := scoreOf(from("x", own), from("y", second), from("z", best), from("w", seconds))
	if beaten := scoreOf(from("x", own), from("y", second), from("y", best), from("x", seconds)); beaten >= alone {
		t.Errorf("each other's second matches score %v, and only matches %v", beaten, alone)
	}
}
