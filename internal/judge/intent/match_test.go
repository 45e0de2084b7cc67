package intent

import (
	"slices"
	"strings"
	"testing"
)

var shelf = []labelledSkill{
	{Name: "release-notes", Description: `Write the release notes from merged pull requests. Use when the user says "what shipped".`},
	{Name: "word-to-text", Description: "Converts Word documents into plain text, so that they can be searched, quoted and compared."},
	{Name: "excel-to-text", Description: "Converts Excel documents into plain text, so that they can be searched, quoted and compared."},
	{Name: "changelog-writer", Description: "Write a changelog or release notes from the merged pull requests."},
	{Name: "zhoubao", Description: "根据本周的提交记录生成周报。"},
	{Name: "gijiroku", Description: "会議の議事録を作成する。"},
	{Name: "beonyeok", Description: "문서를 영어로 번역합니다."},
}

func askedOfShelf(prompt string) (names []string) {
	for _, fit := range libraryOf(shelf).Match(prompt).Fits {
		if fit.Grade == Asked {
			names = append(names, shelf[fit.Skill].Name)
		}
	}
	return names
}

func TestWhatAsks(t *testing.T) {
	log := strings.Repeat("2026-01-02 10:00:00 INFO served a page\n", 25_000)
	for prompt, want := range map[string]string{
		"I'm writing the release notes":         "release-notes",
		"/excel-to-text":                        "excel-to-text",
		"use the word-to-text skill":            "word-to-text",
		"帮我生成本周的周报":                             "zhoubao",
		"今日の会議の議事録を作成して":                        "gijiroku",
		"이 문서를 영어로 번역해줘":                        "beonyeok",
		log + "Write the release notes":         "release-notes",
		"Write the release notes:\n" + log:      "release-notes",
		"Ｗｒｉｔｅ ｔｈｅ ｒｅｌｅａｓｅ ｎｏｔｅｓ":               "release-notes",
		"\tx := 1\r\nWrite the release notes\r": "release-notes",
	} {
		if got := askedOfShelf(prompt); !slices.Contains(got, want) {
			t.Errorf("%.60q asks for %q, want %s", prompt, got, want)
		}
	}
}

func TestWhatDoesNotAsk(t *testing.T) {
	for _, prompt := range []string{
		"",
		"open https://example.com/write/release-notes",
		"look at docs/release-notes/write.md",
		"what is this?\n```\nwrite the release notes\n```",
		"it printed this\nERROR could not write the release notes",
		"rename `write release notes`",
		"Bump the version, but don't write the release notes",
		"\xff\xfe\x00",
	} {
		if got := askedOfShelf(prompt); got != nil {
			t.Errorf("%q asks for %q", prompt, got)
		}
	}
}

func TestOutrightRequests(t *testing.T) {
	for prompt, want := range map[string]bool{
		"ok, now please write the release notes": true,
		"the release notes were late":            false,
		"do we need release notes?":              false,
		"write a poem about the merged requests": false,
	} {
		match := libraryOf(shelf).Match(prompt)
		if got := match.Of(0).Outright; got != want {
			t.Errorf("%q: outright is %v", prompt, got)
		}
	}
}

func TestSameJob(t *testing.T) {
	library := libraryOf(shelf)
	notes := library.Match("Write the release notes")
	if got := notes.SameJob(0); !slices.Equal(got, []int{3}) {
		t.Errorf("release-notes has the job of %v, want changelog-writer's", got)
	}
	converting := library.Match("Convert this Excel document into plain text")
	if got := converting.SameJob(1); got != nil {
		t.Errorf("one template for two formats has the job of %v", got)
	}
}

func TestExamplesSettleACase(t *testing.T) {
	plain := NewProfile(Skill{Name: shelf[0].Name, Description: shelf[0].Description})
	taught := plain.WithExamples([]string{"写发布说明"}, []string{"write the release notes in French"})
	for prompt, byPlain := range map[string]bool{"请写一下发布说明": false, "Write the release notes in French": true} {
		if asks(NewLibrary([]*Profile{plain}), prompt, 0) != byPlain || asks(NewLibrary([]*Profile{taught}), prompt, 0) == byPlain {
			t.Errorf("the examples don't reverse %q", prompt)
		}
	}
}

func BenchmarkAMegabyteOfPrompt(b *testing.B) {
	library := libraryOf(shelf)
	prompt := strings.Repeat("and then the release went out, with some notes on it\n", 20_000)
	for b.Loop() {
		library.Match(prompt)
	}
}

func TestNearCopiesThatMentionEachOtherHaveTheirOwnJobs(t *testing.T) {
	const rest = " into plain text for searching and quoting. It keeps tables, lists and headings, and is one of our Word and Excel tools."
	library := libraryOf([]labelledSkill{
		{Name: "convert-word", Description: "Converts Word files" + rest},
		{Name: "convert-excel", Description: "Converts Excel files" + rest},
	})
	match := library.Match("Convert this Excel file into plain text")
	if got := match.SameJob(0); got != nil {
		t.Errorf("convert-word has the job of %v", got)
	}
}
