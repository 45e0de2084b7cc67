package intent

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// Grade is how well a skill fits a prompt. Better fits are greater.
type Grade uint8

// The grades.
const (
	// Unrelated is too little in common to speak of.
	Unrelated Grade = iota
	// Related is enough that, if the model chose the skill, it may have been right.
	Related
	// Plausible is a request if something bears it out, as when the model
	// chose a skill that does the same job.
	Plausible
	// Asked is a request.
	Asked
)

func (g Grade) String() string { return [...]string{"unrelated", "related", "plausible", "asked"}[g] }

// Fit is how well one skill fits a prompt.
type Fit struct {
	// Skill is a position in the library.
	Skill int
	// Score ranks. At 0 a skill is asked for, unless another fits far better.
	Score float64
	Grade Grade
	// Outright is set where the prompt orders the job, quotes one of the skill's
	// triggers, is much like one of its examples, or calls for it by name.
	Outright bool
}

// StrictGrade is for a prompt that may share a skill's words by the way, as a long
// one does. It asks only if it does so outright, or if the skill fits beyond doubt.
func (f Fit) StrictGrade() Grade {
	if f.Outright || f.Score >= beyondDoubt {
		return f.Grade
	}
	return min(f.Grade, Plausible)
}

// Match is what a prompt asks of a library.
type Match struct {
	// Fits holds the skills that are at least related, the best first.
	Fits []Fit
	// Named is set where the prompt calls for the asked skills by name, as in
	// "use the review skill".
	Named bool
	// OwnWords is what [OwnWords] gives for the prompt. It must not be stored or sent.
	OwnWords string

	query *query
	// ranks has, for each skill, one more than its position in Fits, or 0. Of makes it.
	ranks []int32
}

// Match estimates which skills' jobs a prompt asks for.
func (l *Library) Match(prompt string) Match { return l.match(prompt, -relatedWithin) }

// MatchPlausible is Match without the fits that are only related, which is quicker
// in a new library.
func (l *Library) MatchPlausible(prompt string) Match { return l.match(prompt, -plausibleWithin) }

func (l *Library) match(prompt string, leastScore float64) Match {
	own := OwnWords(prompt)
	named := l.namedIn(prompt)
	l.mu.Lock()
	defer l.mu.Unlock()
	m := Match{OwnWords: own, query: l.newQuery(own)}
	fits := l.room.fits[:0]
	m.query.eachCandidate(leastScore, func(skill int, e *evidence) {
		score := scoreOf(e)
		if score >= leastScore {
			fits = append(fits, Fit{Skill: skill, Score: score, Outright: m.query.isOutright(l.profiles[skill], e)})
		}
	})
	l.room.fits = fits
	m.Fits = slices.Clone(fits)
	m.Named = m.preferNamed(named)
	slices.SortFunc(m.Fits, bestFirst)
	for i := range m.Fits {
		m.Fits[i].Grade = gradeOf(m.Fits[i].Score, m.Fits[0].Score)
		if len(m.query.terms) >= longPrompt {
			m.Fits[i].Grade = m.Fits[i].StrictGrade()
		}
	}
	return m
}

func bestFirst(a, b Fit) int {
	switch {
	case a.Score > b.Score:
		return -1
	case a.Score < b.Score:
		return 1
	}
	return a.Skill - b.Skill
}

// eachCandidate visits the skills that hold any of the prompt's words, and may
// leave out those below leastScore. The evidence is valid only during the visit.
func (q *query) eachCandidate(leastScore float64, visit func(skill int, e *evidence)) {
	l := q.library
	overlaps, e := q.overlaps(), &l.room.evidence
	for skill := range overlaps {
		o := &overlaps[skill]
		if o.held == 0 {
			continue
		}
		q.weigh(skill, o, e)

		// A missing name only lowers a score, and its first weighing looks into every profile.
		if o.places&inName == 0 {
			if l.nameWeights[skill] == 0 && scoreOf(e) < leastScore {
				continue
			}
			e[missingName] = math.Sqrt(l.weightOfName(skill))
		} else {
			q.named.add(skill)
		}
		visit(skill, e)
	}
}

// scoreOf lets an example that is much like the prompt decide, whatever else
// is known: somebody wrote it down to settle that case.
func scoreOf(e *evidence) float64 {
	score := e.score(&worth) - askedAbove
	switch {
	case e[example] >= decisiveLikeness && e[notExample] == 0:
		return max(score, rounded(4*e[example]-2))
	case e[notExample] > 0 && e[notExample]+e[example] >= decisiveLikeness:
		return min(score, -plausibleWithin-1)
	}
	return score
}

// isOutright gives the benefit of the doubt to Chinese, Japanese and Korean, whose commands are not parsed.
func (q *query) isOutright(p *Profile, e *evidence) bool {
	if q.hasFragments {
		return true
	}
	return e[order] > 0 || e[example] >= decisiveLikeness || e[trigger] > 0 && slices.ContainsFunc(p.triggers, q.repeats)
}

func gradeOf(score, best float64) Grade {
	switch {
	case score >= 0 && score >= best-equalWithin:
		return Asked
	case score >= -plausibleWithin:
		return Plausible
	case score >= -relatedWithin:
		return Related
	}
	return Unrelated
}

// preferNamed puts the named skills so far ahead that no other is asked for.
func (m *Match) preferNamed(named []int) bool {
	if len(named) == 0 {
		return false
	}
	m.Fits = slices.DeleteFunc(m.Fits, func(f Fit) bool { return slices.Contains(named, f.Skill) })
	var best float64
	for _, fit := range m.Fits {
		best = max(best, fit.Score)
	}
	for _, skill := range named {
		m.Fits = append(m.Fits, Fit{Skill: skill, Score: best + 2*equalWithin, Outright: true})
	}
	return true
}

// namedIn returns the skills that a prompt calls for as /name, $name, or "use
// the name skill". One that it only speaks of, as in "fix the name skill", is not called for.
func (l *Library) namedIn(prompt string) (named []int) {
	head := safetext.Cut(prompt, headBytes)
	if !mayCallByName(head) {
		return nil
	}
	for line := range typedLines(head) {
		if mayCallByName(line) {
			named = append(named, l.namedInLine(line)...)
		}
	}
	slices.Sort(named)
	return slices.Compact(named)
}

func (l *Library) namedInLine(line string) (named []int) {
	fields := strings.Fields(strings.ToLower(withoutProhibitions(line)))
	for i, field := range fields {
		name := strings.TrimFunc(field, func(r rune) bool { return r != '/' && r != '$' && !isNameEnd(r) })
		isCommand := strings.HasPrefix(name, "/") || strings.HasPrefix(name, "$")
		if isCommand {
			name = name[1:]
		}
		if isCommand && i == 0 || isCalledFor(fields, i, isCommand) {
			named = append(named, l.withName(name)...)
		}
	}
	return named
}

// mayCallByName looks for "skill", and for a mark that is not inside a word, as a path's are.
func mayCallByName(text string) bool {
	return hasFreeMark(text, '/') || hasFreeMark(text, '$') || skillWord.mayBeIn(text)
}

// skillWord also has the Kelvin sign and the dotted I, whose lower cases are k and i.
var skillWord = hintsOf("skil", "s\u212a", "sk\u0130")

func hasFreeMark(text string, mark byte) bool {
	for {
		i := strings.IndexByte(text, mark)
		if i < 0 {
			return false
		}
		if i == 0 || text[i-1] < 'a' || text[i-1] > 'z' {
			return true
		}
		text = text[i+1:]
	}
}

func isNameEnd(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var callingVerbs = strings.Fields("use using run invoke load call apply follow try with")

// isCalledFor reports whether the i-th field follows a verb such as "use", and
// is marked as a skill's name.
func isCalledFor(fields []string, i int, isCommand bool) bool {
	isSkill := func(field string) bool { return strings.HasPrefix(field, "skill") }
	marked := isCommand || i > 0 && isSkill(fields[i-1]) || i+1 < len(fields) && isSkill(fields[i+1])
	return marked && slices.ContainsFunc(fields[max(i-3, 0):i], func(field string) bool { return slices.Contains(callingVerbs, field) })
}

// withName takes a plugin's prefix as optional.
func (l *Library) withName(name string) (skills []int) {
	name = name[strings.LastIndex(name, ":")+1:]
	for skill, p := range l.profiles {
		if p.spelling == name {
			skills = append(skills, skill)
		}
	}
	return skills
}

// Of returns how one skill fits.
func (m *Match) Of(skill int) Fit {
	if m.ranks == nil && len(m.Fits) > 0 {
		m.ranks = make([]int32, len(m.query.library.profiles))
		for i, fit := range m.Fits {
			m.ranks[fit.Skill] = int32(i + 1)
		}
	}
	if skill < len(m.ranks) && m.ranks[skill] > 0 {
		return m.Fits[m.ranks[skill]-1]
	}
	return Fit{Skill: skill, Score: -relatedWithin}
}

// Words returns the prompt's words that speak for a skill, the weightiest first,
// and those that the skill says it is not for. They must not be stored or sent.
func (m *Match) Words(skill int) (pro, con []string) {
	type weighed struct {
		text   string
		weight float64
	}
	var found []weighed
	for _, term := range m.query.terms {
		switch u, held := m.query.library.profiles[skill].find(term.Term); {
		case !held:
		case u.claimed() || u.places&inExample != 0:
			found = append(found, weighed{term.Text, 1 + term.weight})
		case u.places&inDisclaimer != 0:
			con = append(con, term.Text)
		default:
			found = append(found, weighed{term.Text, term.weight / 2})
		}
	}
	slices.SortStableFunc(found, func(a, b weighed) int { return cmp.Compare(rounded(b.weight), rounded(a.weight)) })
	for _, word := range found {
		pro = append(pro, word.text)
	}
	return pro, con
}
