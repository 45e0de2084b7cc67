package digest

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"

	"github.com/skilltail/skilltail/cmd/internal/compare"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func days(from, to int) catalog.Selection {
	return catalog.Selection{From: catalogtest.Day(from).Truncate(day), To: catalogtest.Day(to).Truncate(day)}
}

func build(t *testing.T, db catalog.Database, selection catalog.Selection) (d *Digest, page, markdown string) {
	t.Helper()
	d, err := Build(t.Context(), db, selection, catalogtest.Day(60))
	if err != nil {
		t.Fatal(err)
	}
	var asHTML, asMarkdown strings.Builder
	if err := d.WriteHTML(&asHTML); err != nil {
		t.Fatal(err)
	}
	if err := d.WriteMarkdown(&asMarkdown); err != nil {
		t.Fatal(err)
	}
	return d, asHTML.String(), asMarkdown.String()
}

func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestSmallHistory(t *testing.T) {
	db := catalogtest.Store(t)
	unknownSkill := days(1, 31)
	unknownSkill.Values = map[string][]string{"skill": {"db_migrate"}}

	t.Run("rates equal the dashboards'", func(t *testing.T) {
		deploy := days(1, 31)
		deploy.Values = map[string][]string{"skill": {"deploy"}, "repo": {"shop"}}
		for _, selection := range []catalog.Selection{days(1, 31), days(2, 5), deploy, unknownSkill} {
			d, _, _ := build(t, db, selection)
			for i, tracked := range catalog.TrackedRates() {
				panel := tracked.Panel
				result, err := panel.Query.Run(t.Context(), db, selection, catalog.Axis{})
				if err != nil {
					t.Fatal(err)
				}
				cell := func(name string) int64 {
					n, _ := result.Rows.Rows[0][slices.Index(result.Rows.Columns, name)].(int64)
					return n
				}
				got, drawn := d.view.Rates[i], share{}
				for _, b := range got.Chart.Now {
					drawn.Part += b.Part
					drawn.Whole += b.Whole
				}
				if shown := (share{cell(panel.Of.Part), cell(panel.Of.Whole)}); got.Now != shown || drawn != shown {
					t.Errorf("%s, %v: the page has %s, the digest %s and its chart %s", panel.Title, selection, shown, got.Now, drawn)
				}
			}
		}
	})

	t.Run("too few, and days without data", func(t *testing.T) {
		_, page, markdown := build(t, db, days(3, 5))
		for _, text := range []string{page, markdown} {
			want(t, text, "2026-03-03 00:00 to 2026-03-05 00:00 UTC", "3 sessions on 2 machines", "Too few sessions to tell a change.",
				"0 of 3 sessions", "The period before: 50.0% (2 of 4)")
		}
		want(t, page, "×<title>Tue 03 Mar: no data</title>", `height="1"><title>Wed 04 Mar: 0.0% (0 of 3)</title>`)
		want(t, markdown, "Tue 03 Mar"+strings.Repeat(" ", textWidth+4)+"no data", strings.Repeat("█", textWidth)+"  100.0% (4 of 4)")
	})

	t.Run("no data is not zero", func(t *testing.T) {
		for _, selection := range []catalog.Selection{days(20, 22), unknownSkill} {
			d, page, markdown := build(t, db, selection)
			if strings.Contains(page+markdown, "0.0%") || strings.Contains(page, "<svg") || len(d.view.Actions.List) > 0 {
				t.Errorf("%v gives figures:\n%s", selection, markdown)
			}
			if panel, _ := actionsPanel(); strings.Contains(markdown, panel.Empty) {
				t.Errorf("%v gives an all-clear:\n%s", selection, markdown)
			}
		}
		text, err := Slack(t.Context(), db, catalogtest.Day(20), catalogtest.Day(22), "")
		if err != nil || strings.Contains(text, "%") || !strings.Contains(text, "This week: no session was reported.") {
			t.Errorf("got %v:\n%s", err, text)
		}
	})
}

func TestChangeIsTheOneThatCompareGives(t *testing.T) {
	db := testenv.ClickHouse(t)
	var history []schema.Update
	for i := range 160 {
		// A quarter of the first week's sessions are substituted, and three quarters of the second's.
		second := i / 80
		update := catalogtest.History()[7]
		if i%4 <= 2*second {
			update = catalogtest.History()[0]
		}
		update.Session = fmt.Sprint("s", i)
		update.Sessions[0].ID = update.Session
		update.Machine = fmt.Sprint("m", i%9)
		update.StartedAt = catalogtest.Day(1 + 7*second + i%7)
		history = append(history, update)
	}
	catalogtest.Insert(t, db, history...)
	c, err := compare.Run(t.Context(), db, compare.Request{By: "period", At: days(8, 15).From, Selection: days(1, 15)})
	if err != nil {
		t.Fatal(err)
	}
	_, _, markdown := build(t, db, catalog.Selection{To: days(8, 15).To})
	m := c.Measures[1]
	want(t, markdown, fmt.Sprintf("60 of 80 that asked. The period before: 25.0%% (20 of 80). Higher: +50.0 points (95%% interval %+.1f to %+.1f).", *m.Low, *m.High))
}

func TestNamesStayText(t *testing.T) {
	const name = "<!channel> ``a` <img src=//x.example> [b](//x.example) *c* www.x.example\n# d"
	db := testenv.ClickHouse(t)
	update := catalogtest.History()[0]
	update.Repo = name
	update.Shadows[0].Skill = name
	update.Shadows[0].Winner = "~/" + name
	update.Requests[0].Instead = name
	for i := range 3 {
		update.Session = fmt.Sprint("s", i)
		update.Sessions[0].ID = update.Session
		update.Requests[0].Skill = "release"
		catalogtest.Insert(t, db, update)
	}
	selection := days(1, 2)
	selection.Values = map[string][]string{"repo": {name, name + "?"}}
	_, page, markdown := build(t, db, selection)
	want(t, markdown, "Declare a contest against <!channel>", "No such repository here", "Silently hidden in 3 of 3 sessions.")

	var rendered strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &rendered); err != nil {
		t.Fatal(err)
	}
	active := regexp.MustCompile(`<(img|a|em|script|link|!channel)\b|url\(|@import`)
	for _, text := range []string{page, rendered.String()} {
		if active.MatchString(text) || strings.Count(text, "<h1>") != 1 || strings.Count(html.UnescapeString(text), line(name)) < 2 {
			t.Errorf("the name is lost, or is not text:\n%s", text)
		}
	}

	message, err := Slack(t.Context(), db, selection.From, selection.To, "https://user:secret@skills.example/base")
	if err != nil {
		t.Fatal(err)
	}
	want(t, message, "&lt;!channel&gt;", "<https://skills.example/base/?from=2026-03-01T00%3A00%3A00Z&amp;to=2026-03-02T00%3A00%3A00Z|")
	outsideCode := regexp.MustCompile("`[^`\n]*`").ReplaceAllString(message, "")
	if strings.Count(message, "<") != 1 || strings.Contains(outsideCode, "x.example") {
		t.Errorf("the name is not text:\n%s", message)
	}
}
