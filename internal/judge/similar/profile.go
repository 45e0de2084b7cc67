package similar

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/words"
)

const (
	// maxTextBytes is four times the longest description that the specification allows.
	maxTextBytes = 4096
	// bodyTerms is how many of its most telling words stand for a body.
	bodyTerms = 150
	// leastBodyTerms is how many different words a body needs to say anything of its own.
	leastBodyTerms = 8
	// unexplained is the weight of a word in a name that the description doesn't repeat.
	unexplained = 0.5
)

// profile is a skill, ready to be compared.
type profile struct {
	// text is all that it claims to be for, and summary its name and first sentence.
	name, summary, text, body vector
	// gloss is the first sentence, where the name is a label that the description never uses.
	gloss vector
	// jobs holds positions in the jobList in place of terms, and is shorter than one.
	jobs vector
	// widened is text with a part of its neighbours'.
	widened vector
	// crowd is the mean similarity of its neighbours.
	crowd     float64
	spellings map[int]string
	// content is the same for copies of one skill; see Skill.content.
	content string
	// handle is what another skill would call it, and mentions what it calls others.
	handle   string
	mentions map[string]bool
	// serves holds the mentions in its description, as in "settings for /deploy".
	serves            map[string]bool
	origins, requests map[string]bool
}

// wording is the terms of each part of a skill.
type wording struct{ name, summary, claims, body []int }

func profilesOf(library []Skill, vocab *vocabulary, jobs *jobList) []*profile {
	profiles := make([]*profile, len(library))
	wordings := make([]wording, len(library))
	inTexts, inBodies := newCensus(vocab), newCensus(vocab)
	for i, body := range ownBodies(library) {
		skill := library[i]
		skill.Name = safetext.Cut(skill.Name, maxTextBytes)
		skill.Description = safetext.Cut(skill.Description, maxTextBytes)
		profiles[i] = &profile{
			spellings: map[int]string{}, handle: strings.ToLower(skill.Name), content: library[i].content(),
			mentions: mentionsIn(skill.Description + "\n" + body), serves: mentionsIn(skill.Description),
			origins: setOf(skill.Origins), requests: setOf(skill.Requests),
		}
		wordings[i] = wordingOf(skill, body, vocab, profiles[i].spellings)
		inTexts.add(slices.Concat(wordings[i].name, wordings[i].claims))
		inBodies.add(wordings[i].body)
	}

	poolOrigins(profiles)

	// A word's weight is known only once every skill has been read.
	roles := vocab.terms(words.Split(roleWords), map[int]string{})
	for i, w := range wordings {
		p := profiles[i]
		p.jobs = jobs.weigh(w)
		p.name = w.subject(roles, inTexts)
		if !slices.ContainsFunc(w.name, func(term int) bool { return slices.Contains(w.claims, term) }) {
			p.gloss = inTexts.weigh(w.summary)
		}
		p.summary = inTexts.weigh(slices.Concat(w.name, w.summary))
		p.text = inTexts.weigh(slices.Concat(w.name, w.name, w.claims))
		if body := inBodies.weigh(w.body); len(body) >= leastBodyTerms {
			p.body = body.strongest(bodyTerms)
		}
	}
	return profiles
}

// content is all of a skill but its name, or "" if it has no description.
func (s Skill) content() string {
	if s.Description == "" {
		return ""
	}
	return s.Description + "\n" + s.Body
}

// poolOrigins gives a skill that an installer copied under another name the origins of its original.
func poolOrigins(profiles []*profile) {
	byContent := map[string]map[string]bool{}
	for _, p := range profiles {
		if pooled, seen := byContent[p.content]; seen {
			maps.Copy(pooled, p.origins)
			p.origins = pooled
		} else if p.content != "" {
			byContent[p.content] = p.origins
		}
	}
}

func wordingOf(skill Skill, ownBody string, vocab *vocabulary, spellings map[int]string) wording {
	isAboutSkills := wordSkill().MatchString(skill.Name)
	terms := func(text string) []int {
		if isAboutSkills {
			return vocab.terms(splitAboutSkills(text), spellings)
		}
		return vocab.terms(words.Split(text), spellings)
	}
	description := withoutDisclaimers(skill.Description)
	summary, _, _ := strings.Cut(description, ". ")
	return wording{
		name:    terms(skill.Name),
		summary: terms(summary),
		claims:  terms(description + "\n" + withoutDisclaimers(whenToUse(skill.Body))),
		body:    vocab.terms(words.Split(proseOf(ownBody)), spellings),
	}
}

// splitAboutSkills is words.Split for a text in which "skill" is no filler.
func splitAboutSkills(text string) (found []words.Word) {
	for i, piece := range wordSkill().Split(text, -1) {
		if i > 0 {
			found = append(found, words.Word{Term: skillsTerm, Text: "skills"})
		}
		found = append(found, words.Split(piece)...)
	}
	return found
}

var wordSkill = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bskills?\b`) })

// roleWords dress up a name, and say nothing of its subject.
const roleWords = `expert pro senior specialist engineer developer architect assistant manager master wizard helper
	builder generator creator create patterns guide best practices principles strategies workflow toolkit tool`

// subject returns what the name says that the skill is about.
func (w wording) subject(roles []int, inTexts *census) vector {
	terms := slices.DeleteFunc(slices.Clone(w.name), func(term int) bool { return slices.Contains(roles, term) })
	if len(terms) == 0 {
		terms = w.name
	}
	subject := inTexts.weigh(terms)
	for i := range subject {
		if !slices.Contains(w.claims, subject[i].term) {
			subject[i].value *= unexplained
		}
	}
	subject.normalise()
	return subject
}

// disclaimer matches the rest of a sentence that says what a skill is not for, or "For that, see this".
var disclaimer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)(\b(not for|(do not|don't|never) (use|trigger))\b|(^|\.\s)for [^.]*, (see|use) ).*?(\.\s|$)`)
})

// withoutDisclaimers drops the clauses that tend to name the very skills that one doesn't compete with.
func withoutDisclaimers(text string) string { return disclaimer().ReplaceAllString(text, ". ") }

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
