package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// This file finds the sentences of a skill that hold for the whole of its run.

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })
}

var (
	// narrowing marks a text after which rules hold only sometimes, are an example, or are for someone else.
	narrowing = lazyPattern(`\b(?:if|unless|until|otherwise|in case|(?:step|phase|stage|option) \w{1,3}|modes?|examples?|e\.g|such as|` +
		`samples?|templates?|prompts?|sub-?agents?|bad|wrong|anti-patterns?|say|says|tell)\b|(?:^|[.:] )\W*(?:when|whenever|while|once|before|after|for|on|in|during)\b|` +
		`如果|若|假如|除非|否则|当.*时|时[，,：:]|[之以][前后]|例|比如|模式|模板|步骤 ?\d|第.{1,3}步|阶段`)
	// exception marks a text that takes back a part of what came before it.
	exception  = lazyPattern(`\b(?:unless|except|exceptions?|until|yet|but|however|only (?:if|when|after|once))\b|^\W*(?:if|when)\b|除非|除了|例外|但|如果`)
	bareNever  = lazyPattern(`^(?:you )?(?:never|do not|don't|must not|must never|禁止|严禁|不要)[:：]?$`)
	endOrQuote = lazyPattern("`[^`]*`|[.!?](?: |$)|[。！？]")
)

// prose is what a skill's body says.
type prose struct {
	source []byte
	// sentences holds those that nothing around them narrows.
	sentences []string
	// commands holds the lines of its code blocks.
	commands []string
}

func readProse(body string) *prose {
	p := &prose{source: []byte(body)}
	document := goldmark.DefaultParser().Parse(text.NewReader(p.source))
	p.readBlocks(document, "")
	p.readCode(document)
	return p
}

func (p *prose) readCode(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if !node.IsRaw() || node.Type() != ast.TypeBlock {
			p.readCode(node)
			continue
		}
		for line := range strings.Lines(string(node.Lines().Value(p.source))) {
			p.commands = append(p.commands, strings.TrimSpace(line))
		}
	}
}

// readBlocks reads paragraphs and lists, and so no quotation or code. Prefix
// completes the first sentence, for an item of a list that "Never:" leads.
func (p *prose) readBlocks(parent ast.Node, prefix string) {
	var lead string
	var narrowedAt int // the level of the heading whose section is left out
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			lead = p.textOf(node)
			isTitle := node.Level == 1 && node.PreviousSibling() == nil
			if node.Level <= narrowedAt {
				narrowedAt = 0
			}
			if narrowedAt == 0 && !isTitle && narrowing().MatchString(lead) {
				narrowedAt = node.Level
			}
		case *ast.Paragraph, *ast.TextBlock:
			isIntroduced := introduces(lead) && narrowing().MatchString(lead)
			lead = p.textOf(node)
			if narrowedAt == 0 && !isIntroduced {
				p.readParagraph(prefix + lead)
			}
			prefix = ""
		case *ast.List:
			isTitled := node.PreviousSibling() != nil && node.PreviousSibling().Kind() == ast.KindHeading
			if narrowedAt == 0 && (isTitled || !narrowing().MatchString(lead)) {
				p.readList(node, lead)
			}
			lead = ""
		}
	}
}

func introduces(paragraph string) bool {
	return strings.HasSuffix(paragraph, ":") || strings.HasSuffix(paragraph, "：")
}

func (p *prose) readList(list *ast.List, lead string) {
	var prefix string
	if bareNever().MatchString(lead) {
		prefix = "Never "
	}
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		p.readBlocks(item, prefix)
	}
}

// textOf returns a block on one line, without emphasis but with its backticks.
func (p *prose) textOf(block ast.Node) string {
	var words []string
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		words = append(words, strings.Fields(string(line.Value(p.source)))...)
	}
	parts := strings.Split(strings.Join(words, " "), "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(parts[i], "**", ""), "’", "'")
	}
	return strings.Join(parts, "`")
}

// readParagraph keeps the sentences up to the first that narrows or quotes, but
// for one that the next makes an exception to.
func (p *prose) readParagraph(paragraph string) {
	var sentences []string
	start := 0
	for _, found := range endOrQuote().FindAllStringIndex(paragraph, -1) {
		if paragraph[found[0]] != '`' {
			sentences = append(sentences, paragraph[start:found[1]])
			start = found[1]
		}
	}
	sentences = append(sentences, paragraph[start:])
	for i, sentence := range sentences {
		if !slices.ContainsFunc(sentences[i:min(i+2, len(sentences))], exception().MatchString) {
			p.sentences = append(p.sentences, strings.TrimSpace(sentence))
		}
		if narrowing().MatchString(sentence) || strings.ContainsAny(sentence, `"“「`) {
			return
		}
	}
}
