package session

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltail/skilltail/internal/judge/intent"
	"github.com/skilltail/skilltail/internal/judge/skills"
)

// This file finds the sentences that plainly ask to edit a skill, or to compare
// it with another. Many skills are named after their job, so a name and a verb in
// one sentence prove nothing: the skill must be the verb's object.

// Before the patterns are tried, these stand in for the names in a sentence.
const (
	// bareMark is the name in question, where it may be an ordinary word.
	bareMark = "①"
	// skillMark is that name, where it surely means the skill.
	skillMark = "②"
	// otherMark is the name of another member of the contest.
	otherMark = "③"
)

const (
	editVerbs   = `edit|change|update|fix|modify|rewrite|reword|revise|rename|delete|remove|merge|improve|refactor|shorten|amend`
	compareWord = `compare|contrast|diff|differs?|differences?`
	hanEdit     = `编辑|編輯|修改|更新|修复|修復|修正|重写|重寫|改写|改进|改進|优化|優化|重构|调整|完善|精简|合并|删除|刪除|重命名|改`
	hanCompare  = `比较|比較|对比|對比|区别|區別|差异|差異|不同`

	determiners = `(?:(?:the|my|our|this|that|both|two|old|other|personal|project|global|rival) )*`
	hanOwners   = `(?:一下|下|我们的|我的|这个|那个|這個|那個|个人的?|项目的?| )*`
	// orderStart is where a verb gives an order.
	orderStart = `(?:^|[,:] |\b(?:and|then|please|pls|now|also|just|let's|you|me|to|should) )`
	parts      = `(?:description|instructions|wording|text|body|front ?matter|name|triggers?|steps?|files?|scripts?|examples?|typos?)`
	// objectEnd keeps "the review skill's findings" from being the skill.
	objectEnd = `(?:$| ?[,:()—]| - |(?:'s)? ` + parts + `\b|` +
		` (?:to|so|and|by|into|with|against|because|for|in|please|too|instead|as|until|now|again|itself)\b)`
	hanEnd = ` ?(?:$|[,:、]|的?(?:描述|说明|說明|内容|內容|文件|指令|步骤|名称|触发)|[里裡中吧吗让使和与])`
)

var (
	sentenceEnd = lazyRegexp(`[.!?;](?:\s|$)|[。！？；]`)
	punctuation = strings.NewReplacer(`"`, "", "`", "", "“", "", "”", "", "「", "", "」", "", "*", "", "’", "'", "，", ",", "：", ":",
		bareMark, "", skillMark, "", otherMark, "")
	workWord = lazyRegexp(`\b(?:` + editVerbs + `|` + compareWord + `|add)\b|` + hanEdit + `|` + hanCompare)
	// aside runs from a prohibition, or from a word for using a skill, to the end of its clause.
	aside = lazyRegexp(`(?:\b(?:not|don'?t|never|without|no need|using|via)\b|不要|不用|不许|无需|禁止|请勿|(?:^|[,先请也])别)[^,]*`)

	// calledSkill matches the name where the words or the path around it say that it is a skill.
	calledSkill = lazyRegexp(`\S*skills/①(?:/[\w./-]*)?|\S*①/skill\.md|` +
		determiners + `(?:(?:③ and )?'?①'?(?: and ③)? skills?\b|skill (?:called |named )?'?①'?|①'s skill\.md)|` +
		`① ?(?:这个|那个|這個|那個)? ?(?:技能|skill)|技能 ?①`)

	asksForWork = lazyRegexp(strings.Join([]string{
		// Edit the skill. Merge this into the skill.
		orderStart + `(?:` + editVerbs + `|compare|contrast|diff) (?:③ and )?②` + objectEnd,
		orderStart + `(?:merge|compare|contrast|diff) ` + determiners + `(?:\S+ skill|③|it) (?:and|with|into|to|against) ②` + objectEnd,
		// Fix the typo in the skill. Add a step to the skill. In the skill, fix the typo.
		orderStart + `(?:` + editVerbs + `) (?:[^ ,]+ ){1,4}in ②` + objectEnd,
		orderStart + `(?:` + editVerbs + `|add) (?:[^ ,]+ ){0,3}` + parts + ` (?:of|from|to) ②` + objectEnd,
		`^in ②,? (?:please )?(?:` + editVerbs + `|add)\b`,
		// Two members side by side are skills, whatever their names.
		`(?:\b(?:` + compareWord + `)\b|` + hanCompare + `)[^,]*?(?:` + sideBySide(`[①②]`, `③`) + `|` + sideBySide(`③`, `[①②]`) + `)`,
		`(?:` + sideBySide(`[①②]`, `③`) + `|` + sideBySide(`③`, `[①②]`) + `)[^,]{0,12}(?:\bdiffer|` + hanCompare + `)`,
		`[①②] differs? from ` + determiners + `③|③(?: skill)? differs? from ` + determiners + `[①②]|differences? between ②` + objectEnd,
		// The same in Chinese, where the object may come first.
		`(?:` + hanEdit + `|比较|比較|对比|對比)` + hanOwners + `②` + hanEnd,
		`[把将將]` + hanOwners + `② ?(?:[的里裡中][^,]{0,8}?)?(?:` + hanEdit + `)`,
	}, "|"))
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func sideBySide(first, second string) string {
	return first + `(?: skill| ?技能)? ?(?:and|with|to|against|vs|versus|和|与|與|跟) ?` + determiners + second
}

// AskedToChange returns the names, in lower case, of the guarded contests' members
// that a prompt plainly asks to edit or to compare.
func (l *Lookout) AskedToChange(prompt string) (names []string) {
	// Most prompts ask for neither, and need no inventory.
	if !l.Guarding() {
		return nil
	}
	sentences := sentencesOfWork(prompt)
	if len(sentences) == 0 {
		return nil
	}

	// Look for each member in those sentences.
	for _, c := range l.guardedContests() {
		members := append([]*skills.Copy{c.Intended}, c.Rivals...)
		for _, member := range members {
			name := strings.ToLower(member.Name)
			// "Update the checkpoint" asks for the job, and "fix review" may mean anything.
			isDistinct := !goesBy(c.Intended, name) && strings.ContainsAny(name, "-_0123456789")
			asks := func(sentence string) bool {
				return holdsWhole(sentence, name, isNameRune) && asksToChange(markNames(sentence, name, members), isDistinct)
			}
			if !slices.Contains(names, name) && slices.ContainsFunc(sentences, asks) {
				names = append(names, name)
			}
		}
	}
	return names
}

// sentencesOfWork returns, in lower case, the typed sentences that speak of editing or comparing.
func sentencesOfWork(prompt string) (sentences []string) {
	for line := range intent.TypedLines(prompt) {
		line = punctuation.Replace(strings.ToLower(line))
		for _, sentence := range sentenceEnd().Split(line, -1) {
			if workWord().MatchString(sentence) {
				sentence = aside().ReplaceAllString(strings.TrimLeft(sentence, "- "), "")
				sentences = append(sentences, strings.Join(strings.Fields(sentence), " "))
			}
		}
	}
	return sentences
}

// markNames puts marks in place of the members' names.
func markNames(sentence, name string, members []*skills.Copy) string {
	for _, member := range members {
		mark := otherMark
		if strings.EqualFold(member.Name, name) {
			mark = bareMark
		}
		if strings.Contains(member.Key, ":") {
			sentence = replaceName(sentence, strings.ToLower(member.Key), mark)
		}
	}
	sentence = replaceName(sentence, name, bareMark)
	for _, member := range members {
		sentence = replaceName(sentence, strings.ToLower(member.Name), otherMark)
	}
	return sentence
}

func replaceName(text, name, mark string) string {
	var marked strings.Builder
	for {
		i := indexWhole(text, name, isNameRune)
		if i < 0 {
			return marked.String() + text
		}
		marked.WriteString(text[:i] + mark)
		text = text[i+len(name):]
	}
}

// asksToChange takes a marked sentence. A distinct name is no ordinary word, and
// so means the skill even where nothing else says so.
func asksToChange(sentence string, isDistinct bool) bool {
	sentence = calledSkill().ReplaceAllString(sentence, skillMark)
	if isDistinct {
		sentence = strings.ReplaceAll(sentence, bareMark, skillMark)
	}
	return asksForWork().MatchString(sentence)
}
