package intent

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/skilltail/skilltail/internal/judge/words"
)

var (
	// followUps open a prompt that carries on from the agent's last reply.
	followUps = strings.Fields(`
		yes yeah yep no nope ok okay also but and so now hmm hmmm maybe nice great cool actually wait sorry still
		oh ah right sure thanks well then`)
	// questions open a prompt that wants an answer about the work in hand.
	questions = strings.Fields(`why is are was were does did didn't isn't doesn't wasn't aren't`)
	// courtesies may stand before a command.
	courtesies = strings.Fields(`
		please pls can could would will you we i i'd like want need to let's let’s lets go ahead just help me time first`)
	// statements open a clause that tells or asks, and doesn't command.
	statements = strings.Fields(`
		the a an this that these those it it's its there they my our your which what when where how who if in on of for
		with from after before because since have has had i've we've i'm am should not only all each some any more or
		think guess mean see wrote said`)
	// afterAuxiliary follow a "do" that is no command: "do we need a plan?"
	afterAuxiliary = strings.Fields(`we you i they have not`)
	// lightVerbs take the job as their object: "make a checkpoint".
	lightVerbs = strings.Fields(`make create run write give start open generate prepare perform take save add draft`)
	// mendingVerbs take the trouble as their object: "fix the merge conflicts".
	mendingVerbs = strings.Fields(`fix solve address`)
)

// commandWords is as many words as a command needs to name its job.
const commandWords = 8

// opener says what a word makes of a clause that it starts.
type opener uint8

const (
	// mayCommand is any word that is in none of the lists.
	mayCommand opener = iota
	precedesCommand
	commandsNothing
)

var openers = sync.OnceValue(func() map[string]opener {
	all := map[string]opener{}
	for _, word := range slices.Concat(statements, questions) {
		all[word] = commandsNothing
	}
	for _, word := range slices.Concat(courtesies, followUps) {
		all[word] = precedesCommand
	}
	return all
})

// firstWord takes text in lower case.
func firstWord(own string) string {
	for word := range strings.FieldsSeq(own) {
		return withoutPunctuation(word)
	}
	return ""
}

func withoutPunctuation(token string) string {
	isLetter := func(c byte) bool { return 'a' <= c && c <= 'z' }
	if isLetter(token[0]) && isLetter(token[len(token)-1]) {
		return token
	}
	return strings.TrimFunc(token, unicode.IsPunct)
}

// imperatives yields the first words of each clause that tells the agent to do something.
// It takes what OwnWords gives, in lower case, where a space follows every token.
func imperatives(own string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var c clauseStart
		for start, at := 0, 0; at < len(own); at++ {
			if own[at] != ' ' && own[at] != '\n' {
				continue
			}
			token := own[start:at]
			start = at + 1
			if (token == "and" || token == "then") && !c.end(yield) {
				return
			}
			if token != "" {
				c.add(token)
			}
			if (own[at] == '\n' || endsClause(token)) && !c.end(yield) {
				return
			}
		}
	}
}

func endsClause(token string) bool {
	if token == "" {
		return false
	}
	last := token[len(token)-1]
	return last < 'A' && strings.IndexByte(".,;:!?", last) >= 0
}

// clauseStart gathers a clause's first words, without those that precede a command.
type clauseStart struct {
	words  [commandWords]string
	count  int
	opener opener
}

func (c *clauseStart) add(token string) {
	if c.count == commandWords || c.opener == commandsNothing {
		return
	}
	word := withoutPunctuation(token)
	if c.count == 0 {
		c.opener = openers()[word]
	}
	if word != "" && c.opener != precedesCommand {
		c.words[c.count] = word
		c.count++
	}
}

// end yields the clause if it is a command, and reports whether to go on to the next.
func (c *clauseStart) end(yield func(string) bool) bool {
	clause, isCommand := c.words[:c.count], c.opener == mayCommand
	c.count, c.opener = 0, mayCommand
	return len(clause) == 0 || !isCommand || !startsWithBareVerb(clause) || yield(strings.Join(clause, " "))
}

func startsWithBareVerb(clause []string) bool {
	word := clause[0]
	if word == "do" && len(clause) > 1 && slices.Contains(afterAuxiliary, clause[1]) {
		return false
	}
	isPlural := strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
	return !isPlural && !strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "ing")
}

// isCommandedBy reports whether a clause starts with the skill's name, or with a
// verb such as "make" and then the name: "commit this", or "do a code review".
func (p *Profile) isCommandedBy(clause phrase) bool {
	startsWithName := func(rest phrase) bool {
		start := rest[:min(len(rest), len(p.name)+len(p.name)/2)]
		return len(rest) > 0 && slices.Contains(p.name, rest[0].Term) &&
			!slices.ContainsFunc(p.name, func(term words.Term) bool { return start.index(term) < 0 })
	}
	return startsWithName(clause) || slices.Contains(lightVerbs, clause[0].Text) && startsWithName(clause[1:])
}

// orderWords is how many of a clause's words say what it orders.
const orderWords = 4

// opening is the start of a clause that tells the agent to do something.
type opening struct {
	// words are distinct, and start with the verb.
	words phrase
	// isVague is set for a verb that could start any job.
	isVague bool
	// likely holds every skill whose job it could order.
	likely skillSet
}

func (l *Library) openingOf(clause phrase) opening {
	verb := clause[0].Text
	o := opening{
		words:   distinct(clause[:min(len(clause), orderWords)]),
		isVague: slices.Contains(lightVerbs, verb) || slices.Contains(mendingVerbs, verb),
	}
	if !o.isVague {
		o.likely = *l.sieve.claims.at(clause[0].Term)
		return o
	}
	for _, word := range o.words[1:] {
		o.likely |= *l.sieve.claims.at(word.Term)
	}
	return o
}

// isOrderedBy reports whether a clause tells the agent to do the skill's job. Its
// verb fits, and it goes on with half of the skill's name, or with nothing that is foreign to the skill.
func (p *Profile) isOrderedBy(clause opening) bool {
	if !clause.isVague && !p.summarises(clause.words[0].Term) {
		return false
	}
	named, claimed := 0, 0
	for i, word := range clause.words {
		if slices.Contains(p.name, word.Term) && (i > 0 || !clause.isVague) {
			named++
		}
		if p.claims(word.Term) || i == 0 {
			claimed++
		}
	}
	return named > 0 && 2*named >= len(p.name) || claimed >= orderWords-1 && claimed == len(clause.words)
}

// shareOfCommand returns how much of a clause's start the skill claims, if the
// clause has a word of its name as its verb, or as the object of a verb that fits.
func (p *Profile) shareOfCommand(clause phrase) float64 {
	const leading = 3
	verbFits := slices.Contains(lightVerbs, clause[0].Text) || p.claims(clause[0].Term)
	if verbFits && len(clause) > 1 && slices.Contains(p.name, clause[1].Term) {
		clause = clause[1:]
	}
	if !slices.Contains(p.name, clause[0].Term) {
		return 0
	}
	clause = clause[:min(len(clause), leading)]
	claimed := 0
	for _, word := range clause {
		if p.claims(word.Term) {
			claimed++
		}
	}
	return float64(claimed) / float64(len(clause))
}
