package page

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// visitAll opens each dashboard, checks that every panel drew, and then calls check.
func (b *tab) visitAll(values url.Values, check func(catalog.Dashboard)) {
	b.t.Helper()
	for _, dashboard := range catalog.Dashboards() {
		b.visit("?dashboard=" + dashboard.Name + "&" + values.Encode())
		b.see("#title", dashboard.Title)
		if got := b.count(".panel .body:not(:empty)"); got != fmt.Sprint(len(dashboard.Panels)) {
			b.t.Errorf("%s drew %s of %d panels", dashboard.Name, got, len(dashboard.Panels))
		}
		if b.text(`/NaN|undefined|Invalid Date/.test(document.querySelector("main").innerHTML)`) != "false" {
			b.t.Errorf("%s shows a broken value: %s", dashboard.Name, b.text("document.body.innerText"))
		}
		if b.text("document.documentElement.scrollWidth > innerWidth") != "false" {
			b.t.Errorf("%s is wider than the window", dashboard.Name)
		}
		check(dashboard)
	}
}

func TestBrowserFillsInFromEmpty(t *testing.T) {
	db := testenv.ClickHouse(t)
	b := openTab(t, Config{Store: db})
	b.visitAll(nil, func(catalog.Dashboard) { b.see("#notice", "No session has arrived yet") })
	b.visit("")
	catalogtest.Insert(t, db, catalogtest.History()...)
	b.see("#coverage", "10 sessions on 3 machines")
	b.see("#notice[hidden] ~ #panels .plot [data-color]", "")
}

func TestBrowserFiltersAndDrillsDown(t *testing.T) {
	b := openTab(t, Config{Store: catalogtest.Store(t)})
	b.visitAll(nil, func(catalog.Dashboard) {})
	b.visit("")
	b.click("summary", "Repository")
	b.click(".choices label", "shop")
	b.see("#coverage", "5 sessions on 2 machines")
	b.click("nav a", "Silent shadowing")
	b.see("#title", "Silent shadowing")
	b.click("body[data-state=live] td a", "deploy")
	b.see("summary.chosen", "deploy")
	b.see("summary.chosen", "shop")
	b.text("history.back()")
	b.see("summary:not(.chosen)", "Skill")
	b.click("#filters > a", "Clear")
	b.see("#coverage", "10 sessions")
	b.visit("?repo=absent")
	b.see("#notice", "No such repository here")
	b.visit("?repo=blog&agent=codex")
	b.see("#notice", "No session matches")
	b.visit("?dashboard=silent-shadowing&skill=de_ploy")
	b.see(`[aria-label="Silent-shadowing rate"] .figure`, "No such skill here")

	b.click("#theme", "auto")
	b.see("#theme", "light")
	light := b.text("getComputedStyle(document.body).backgroundColor")
	b.click("#theme", "light")
	if dark := b.text("getComputedStyle(document.body).backgroundColor"); dark == light {
		t.Errorf("both themes have the background %s", dark)
	}
}

// poison appends the hostile name to every field of free text.
func poison(value reflect.Value) {
	switch {
	case value.Type() == reflect.TypeFor[string]() && value.CanSet():
		value.SetString(value.String() + catalogtest.Hostile)
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			poison(value.Index(i))
		}
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			poison(value.Field(i))
		}
	}
}

// rollOut stores sessions that have just started on eight machines, each with
// the shadows of a model session, after a month in which they had none.
func rollOut(t *testing.T, db *store.Store, model schema.Update) {
	t.Helper()
	var batches []store.Batch
	for machine := range 8 {
		for _, days := range []int{28, 21, 14, 7, 3, 2, 1, 0} {
			update := model
			update.Session, update.Machine = fmt.Sprint("rollout-", machine, "-", days), fmt.Sprint("m", machine)
			update.StartedAt, update.Evidence = time.Now().AddDate(0, 0, -days).Add(-5*time.Minute), schema.EvidenceObserved
			update.Sessions = slices.Clone(model.Sessions)
			update.Sessions[0].ID = update.Session
			if days > 0 {
				update.Shadows = nil
			}
			batches = append(batches, store.Batch{Collector: update.Machine, Envelope: testenv.Envelope(update)})
		}
	}
	if err := db.Insert(t.Context(), batches); err != nil {
		t.Fatal(err)
	}
}

func TestBrowserKeepsNamesAsTextAndShowsAlerts(t *testing.T) {
	db, history := testenv.ClickHouse(t), catalogtest.History()
	poison(reflect.ValueOf(history))
	catalogtest.Insert(t, db, history...)
	rollOut(t, db, history[1])
	b := openTab(t, Config{Store: db, Notice: catalogtest.Hostile})
	skill := "deploy" + catalogtest.Hostile
	check := func(dashboard catalog.Dashboard) {
		t.Helper()
		b.see("#banner", catalogtest.Hostile)
		if got := b.count("main img, [onerror]"); got != "0" {
			t.Errorf("%s made %s elements from a name", dashboard.Name, got)
		}
	}
	b.visitAll(url.Values{"skill": {skill}, "session": {history[0].Session}}, func(dashboard catalog.Dashboard) {
		if slices.Contains(dashboard.Variables, "skill") || slices.Contains(dashboard.Variables, "session") {
			b.see("#filters", catalogtest.Hostile)
		}
		check(dashboard)
	})

	b.visit("?agent=absent")
	b.see(".alert", skill)
	b.see(".alert .remedy", "What to do")
	b.see("#alert-count", "firing")
	b.click("summary", "Team")
	b.see(".choices label", catalogtest.Hostile)
	check(catalog.Dashboards()[0])
	b.click(".alert a", "")
	b.see("summary.chosen", skill)
	b.see("#alerts[hidden] ~ #panels td", catalogtest.Hostile)
}

func TestBrowserSignsIn(t *testing.T) {
	b := openTab(t, Config{Store: catalogtest.Store(t), Token: testToken})
	const address = "?dashboard=substitution&repo=shop"
	b.do(chromedp.Navigate(b.url + address))
	b.see("#login", "Sign in")
	b.do(chromedp.SendKeys("#token", "wrong\r"))
	b.see("#login-fault", "not the token")
	b.text(`document.getElementById("token").value = ""`)
	b.do(chromedp.SendKeys("#token", testToken+"\r"))
	b.see("#coverage", "5 sessions")
	if got := b.text("location.search + document.cookie"); got != address {
		t.Errorf("the address and the cookies that a script can read are %q", got)
	}
	b.visit("")
	b.see("#coverage", "10 sessions")
}

func TestBrowserShowsThePublishedRates(t *testing.T) {
	findChromium(t)
	b := openTab(t, Config{Store: testenv.Migrated(t, pipetest.Paper(t))})
	for dashboard, figures := range map[string][]string{
		"overview":     {"12.1%121 of 1,000", "38.0%380 of 1,000"},
		"substitution": {"12.1%121 of 1,000"},
		"neither-used": {"38.0%380 of 1,000"},
	} {
		b.visit("?dashboard=" + dashboard)
		for _, figure := range figures {
			b.see(".figure", figure)
		}
	}
}
