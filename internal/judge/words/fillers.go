package words

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"
)

// fillers are the words of "use this skill when the user asks" and "could you
// please", which any description or prompt may hold, and the halves of contractions.
var fillers = strings.Fields(`
	use used using skill skills user users ask asks asked want wants need needs trigger triggers mentions says
	please help let lets us would could also like get ll ve re`)

func isFiller(word string) bool { return english.IsStopWord(word) || slices.Contains(fillers, word) }

// withoutChineseFillers cuts at pronouns, particles and words of courtesy, so
// that no pair of characters spans one.
var withoutChineseFillers = func() *strings.Replacer {
	// These hold a filler's character, and are kept.
	pairs := []string{"请求", "请求", "申请", "申请", "目的", "目的"}
	for _, filler := range strings.Fields(`
		帮我 帮忙 给我 我们 一下 一个 一份 这个 那个 这些 这次 这段 可以 能否 需要 想要 麻烦 使用 用于 用户 技能 进行 然后 以及
		我 你 请 請 帮 幫 的 了 吗 嗎 呢 吧 把 和 与 或 在 是 这 這 当 时 做`) {
		pairs = append(pairs, filler, " ")
	}
	return strings.NewReplacer(pairs...)
}()

// koreanEndings are particles and forms of "to do", each before any that it ends with.
var koreanEndings = strings.Fields(`
	해주세요 합니다 하세요 주세요 해줘요 해줘 해요 하고 하는 하여 해서 하기 에서 으로 부터 까지
	을 를 이 가 은 는 의 에 로 와 과 할 한 해 줘`)

// withoutKoreanEnding leaves a word whole if too little of it would remain.
func withoutKoreanEnding(word string) string {
	const twoSyllables = 6
	for _, ending := range koreanEndings {
		stem, found := strings.CutSuffix(word, ending)
		if found && (stem == "" || len(stem) >= twoSyllables) {
			return stem
		}
	}
	return word
}
