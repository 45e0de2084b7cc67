package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// demand is a sentence in which a skill requires or forbids something.
type demand struct {
	sentence string
	forbids  bool
	// stressed is set where the author wrote the key word in capitals.
	stressed bool
}

var (
	keyWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:must(?: not| never|n['’]t)?|never)\b`) })
	blockStart  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-*+]|\d+[.)]|#+|\|) +`) })
	sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?] +\p{Lu}`) })
)

// demands returns the MUST and NEVER sentences of Markdown, stressed ones first.
func demands(body string) (found []demand) {
	seen := map[string]bool{}
	for _, block := range blocks(body) {
		start := 0
		for _, end := range append(sentenceEnd().FindAllStringIndex(block, -1), []int{len(block) - 1}) {
			sentence := strings.TrimSpace(block[start : end[0]+1])
			start = end[0] + 1
			if word := keyWord().FindString(sentence); word != "" && !seen[sentence] {
				seen[sentence] = true
				found = append(found, demand{sentence, !strings.EqualFold(word, "must"), word[:4] == strings.ToUpper(word[:4])})
			}
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(found, func(a, b demand) int { return cmp.Compare(rank[a.stressed], rank[b.stressed]) })
	return found
}

// blocks returns each paragraph and list item on one line, without fenced code.
func blocks(body string) (texts []string) {
	var words []string
	flush := func() {
		if len(words) > 0 {
			texts, words = append(texts, strings.Join(words, " ")), nil
		}
	}
	fenced := false
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(strings.TrimLeft(line, "> \t"))
		isFence := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
		marker := blockStart().FindString(line)
		if fenced = fenced != isFence; fenced || isFence || line == "" || marker != "" {
			flush()
		}
		if !fenced && !isFence {
			words = append(words, strings.Fields(strings.ReplaceAll(line[len(marker):], "**", ""))...)
		}
		if strings.HasPrefix(marker, "#") {
			flush()
		}
	}
	flush()
	return texts
}

// name makes a constraint's name of the words from the key word on.
func (d demand) name() string {
	from := strings.ToLower(d.sentence[keyWord().FindStringIndex(d.sentence)[0]:])
	words := strings.FieldsFunc(strings.NewReplacer("'", "", "’", "").Replace(from), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	name := strings.Join(words[:min(len(words), 5)], "-")
	return name[:min(len(name), 48)]
}
