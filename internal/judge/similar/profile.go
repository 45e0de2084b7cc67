package similar

import (
	"maps"
	"slices"
	"strings"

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
	// name is its subject, and text all that it claims to be for.
	name, text, body vector
	// gloss is the first sentence, where the name is a label that the description never uses.
	gloss vector
	// jobs holds positions in the jobList in place of terms, and is shorter than one.
	jobs vector
	// technologies are those in its name.
	technologies []int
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
		stated := statementOf(skill, body)
		profiles[i].jobs = jobs.weigh(stated)
		wordings[i] = wordingOf(stated, vocab, profiles[i].spellings)
		inTexts.add(slices.Concat(wordings[i].name, wordings[i].claims))
		inBodies.add(wordings[i].body)
	}

	poolOrigins(profiles)

	// A word's weight is known only once every skill has been read.
	roles := vocab.terms(words.Split(roleWords), map[int]string{})
	technologies := technologiesIn(vocab)
	for i, w := range wordings {
		p := profiles[i]
		p.technologies = slices.DeleteFunc(slices.Clone(w.name), func(term int) bool { return !slices.Contains(technologies, term) })
		p.name = w.subject(roles, inTexts)
		if !slices.ContainsFunc(w.name, func(term int) bool { return slices.Contains(w.claims, term) }) {
			p.gloss = inTexts.weigh(w.summary)
		}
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

func wordingOf(s statement, vocab *vocabulary, spellings map[int]string) wording {
	return wording{
		name:    vocab.terms(s.split(s.name), spellings),
		summary: vocab.terms(s.split(s.summary), spellings),
		claims:  vocab.terms(s.split(s.claims), spellings),
		body:    vocab.terms(words.Split(s.prose), spellings),
	}
}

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

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
