package intent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/words"
)

const (
	// maxDescriptionBytes is four times the longest that the specification allows.
	maxDescriptionBytes = 4096
	// maxBodyBytes is the start of a body, which says what the job is. The rest says how to do it.
	maxBodyBytes = 5000
	// maxExamples bounds each kind of example, and maxExampleBytes each one.
	maxExamples     = 100
	maxExampleBytes = 1000
	// usualTerms is room for the distinct words of most skills.
	usualTerms = 400
)

// Skill is what a skill says about its job.
type Skill struct {
	Name string
	// Description includes when_to_use.
	Description string
	Body        string
	// Examples are prompts that ask for the skill, and NotExamples some that don't.
	Examples, NotExamples []string
}

// Digest is equal only for skills that give the same profile.
func (s Skill) Digest() string {
	texts := slices.Concat([]string{s.Name, s.Description, safetext.Cut(s.Body, maxBodyBytes)}, s.Examples, s.NotExamples)
	digest := sha256.New()
	fmt.Fprintln(digest, len(s.Examples))
	for _, text := range texts {
		fmt.Fprintln(digest, len(text), text)
	}
	return string(digest.Sum(nil))
}

// Profile is a skill's text, made ready for matching. It doesn't change.
type Profile struct {
	// terms is sorted.
	terms []usage
	name  []words.Term
	// spelling is the name in lower case.
	spelling string
	// pairs holds the digests of neighbouring terms, sorted.
	pairs []uint32
	// triggers are the phrases that the skill quotes as asking for it.
	triggers              []phrase
	examples, notExamples []phrase
	// descriptionLength and bodyLength are the strengths of those signs.
	descriptionLength, bodyLength float64
}

// usage is where a skill holds one term.
type usage struct {
	term              words.Term
	description, body uint16
	places            place
}

type place uint8

const (
	inName place = 1 << iota
	// inSummary is the description's first sentence.
	inSummary
	inExample
	// inDisclaimer is a sentence about what the skill is not for.
	inDisclaimer
)

// claimed reports whether the skill gives the term as part of its job.
func (u usage) claimed() bool { return u.description > 0 || u.places&inName != 0 }

// phrase is a few distinct words.
type phrase []words.Word

// NewProfile reads a skill's text. The profile keeps none of the body.
func NewProfile(skill Skill) *Profile {
	room := min(usualTerms, len(skill.Description)+len(skill.Body)) // a built-in has only its name
	b := profileBuilder{Profile: &Profile{spelling: strings.ToLower(skill.Name)}, position: make(map[words.Term]int, room)}
	b.terms = make([]usage, 0, room)

	name := words.Split(skill.Name)
	for _, word := range distinct(name) {
		b.name = append(b.name, word.Term)
		b.usage(word.Term).places |= inName
	}
	b.addPairs(name)

	// A disclaimer's words are evidence against, and are kept apart.
	claims, disclaimers := splitClaims(safetext.Cut(skill.Description, maxDescriptionBytes))
	b.describe(claims)
	for _, word := range words.Split(disclaimers) {
		b.usage(word.Term).places |= inDisclaimer
	}
	for _, word := range words.Split(firstSentence(claims)) {
		b.usage(word.Term).places |= inSummary
	}
	b.addTriggers(claims)

	// Some collections keep descriptions short, and quote their triggers in the body.
	body := safetext.Cut(skill.Body, maxBodyBytes)
	if len(b.triggers) == 0 {
		section, _ := splitClaims(whenToUse(body))
		for _, trigger := range b.addTriggers(section) {
			b.describe(trigger)
		}
	}
	bodyWords := words.Split(body)
	for _, word := range bodyWords {
		b.usage(word.Term).body++
	}
	b.descriptionLength = math.Log(float64(b.describedBy)+10) / 3
	b.bodyLength = math.Log1p(float64(len(bodyWords)) / 100)
	b.addPairs(bodyWords)

	b.addExamples(skill.Examples, skill.NotExamples)
	return b.finish()
}

// WithExamples returns a profile that also has a policy's examples.
func (p *Profile) WithExamples(examples, notExamples []string) *Profile {
	extended := *p
	extended.terms = slices.Clone(p.terms)
	extended.pairs = slices.Clone(p.pairs)
	extended.examples = slices.Clone(p.examples)
	extended.notExamples = slices.Clone(p.notExamples)
	b := profileBuilder{Profile: &extended, position: map[words.Term]int{}}
	for i, u := range p.terms {
		b.position[u.term] = i
	}
	b.addExamples(examples, notExamples)
	return b.finish()
}

type profileBuilder struct {
	*Profile
	position map[words.Term]int
	// describedBy counts the words of the description.
	describedBy int
}

func (b *profileBuilder) usage(term words.Term) *usage {
	i, ok := b.position[term]
	if !ok {
		i = len(b.terms)
		b.position[term] = i
		b.terms = append(b.terms, usage{term: term})
	}
	return &b.terms[i]
}

func (b *profileBuilder) describe(text string) {
	found := words.Split(text)
	for _, word := range found {
		b.usage(word.Term).description++
	}
	b.describedBy += len(found)
	b.addPairs(found)
}

func (b *profileBuilder) addPairs(found []words.Word) {
	b.pairs = slices.Grow(b.pairs, len(found))
	for i := 1; i < len(found); i++ {
		b.pairs = append(b.pairs, pairOf(found[i-1].Term, found[i].Term))
	}
}

func (b *profileBuilder) addTriggers(text string) (added []string) {
	for _, quoted := range quotations(text) {
		if trigger := distinct(words.Split(quoted)); len(trigger) > 0 {
			b.triggers = append(b.triggers, trigger)
			added = append(added, quoted)
		}
	}
	return added
}

func (b *profileBuilder) addExamples(examples, notExamples []string) {
	for _, example := range phrasesOf(examples) {
		b.examples = append(b.examples, example)
		for _, word := range example {
			b.usage(word.Term).places |= inExample
		}
	}
	b.notExamples = append(b.notExamples, phrasesOf(notExamples)...)
}

func (b *profileBuilder) finish() *Profile {
	slices.SortFunc(b.terms, func(x, y usage) int { return cmp.Compare(x.term, y.term) })
	slices.Sort(b.pairs)
	b.terms = slices.Clone(b.terms) // without the room that appending left
	b.pairs = slices.Clone(slices.Compact(b.pairs))
	return b.Profile
}

func phrasesOf(prompts []string) (phrases []phrase) {
	for _, prompt := range prompts[:min(len(prompts), maxExamples)] {
		found := distinct(words.Split(OwnWords(safetext.Cut(prompt, maxExampleBytes))))
		if len(found) > 0 {
			phrases = append(phrases, found)
		}
	}
	return phrases
}

// distinct returns found itself if it repeats no term.
func distinct(found []words.Word) phrase {
	kept := phrase(found[:0:0])
	for i, word := range found {
		switch {
		case kept.index(word.Term) >= 0:
		case len(kept) == i:
			kept = found[: i+1 : i+1]
		default:
			kept = append(kept, word)
		}
	}
	return kept
}

func (p phrase) index(term words.Term) int {
	return slices.IndexFunc(p, func(word words.Word) bool { return word.Term == term })
}

func pairOf(first, second words.Term) uint32 { return uint32(first>>32) ^ uint32(second) }

func (p *Profile) find(term words.Term) (usage, bool) {
	i := expectedPosition(uint64(term), len(p.terms))
	for i > 0 && p.terms[i-1].term >= term {
		i--
	}
	for i < len(p.terms) && p.terms[i].term < term {
		i++
	}
	if i == len(p.terms) || p.terms[i].term != term {
		return usage{}, false
	}
	return p.terms[i], true
}

func (p *Profile) hasPair(first, second words.Term) bool {
	pair := pairOf(first, second)
	i := expectedPosition(uint64(pair)<<32, len(p.pairs))
	for i > 0 && p.pairs[i-1] >= pair {
		i--
	}
	for i < len(p.pairs) && p.pairs[i] < pair {
		i++
	}
	return i < len(p.pairs) && p.pairs[i] == pair
}

// expectedPosition is about where a hash stands in a sorted list of them, as hashes
// are spread evenly. A walk from there touches far less memory than a binary search.
func expectedPosition(hash uint64, length int) int {
	position, _ := bits.Mul64(hash, uint64(length))
	return int(position)
}
