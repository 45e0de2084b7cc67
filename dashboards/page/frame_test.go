package page

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// TestBrowserFrame shares one browser and one store among its parts, since starting them takes longest.
func TestBrowserFrame(t *testing.T) {
	db := catalogtest.Store(t)
	b := openTab(t, Config{Store: db})
	arrive := func(session string) {
		update := catalogtest.History()[0]
		update.Session, update.Sessions[0].ID = session, session
		catalogtest.Insert(b.t, db, update)
	}
	for _, part := range []struct {
		name  string
		check func(*tab)
	}{
		{"menu", checkMenu},
		{"dates", checkDates},
		{"stray parameters", checkStrayParameters},
		{"links and Back", checkLinksAndBack},
		{"trends", checkTrends},
		{"phone", checkPhone},
		{"refresh", func(b *tab) { checkRefresh(b, arrive) }},
		{"hanging requests", checkHanging},
	} {
		t.Run(part.name, func(t *testing.T) {
			b.t = t
			b.do(chromedp.EmulateViewport(1280, 500))
			part.check(b)
		})
	}
}

func checkMenu(b *tab) {
	b.visit("?dashboard=skill&skill=deploy")
	b.see("#title", "Skill: deploy")
	b.expect(`document.querySelector("nav [data-key=guard]").search`, "?dashboard=guard")
	b.visit("?dashboard=guard")
	for _, dashboard := range catalog.Dashboards()[1:] {
		entry := fmt.Sprintf(`document.querySelector('nav [data-key=%q]')?.parentElement.ariaLabel.toLowerCase() ?? ""`, dashboard.Name)
		b.expect(entry, string(dashboard.Group))
	}
	b.do(chromedp.KeyEvent(kb.Tab))
	b.await(`document.activeElement.id === "skip" && document.activeElement.getBoundingClientRect().top >= 0`)
	b.do(chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.see(".dropdown[open]", "Last 7 days")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.expect(`document.activeElement.matches(".dropdown:not([open]) summary")`, "true")
}

func checkDates(b *tab) {
	b.mayFail.Store(true)
	pick := func(first, last string) {
		b.text(fmt.Sprintf(`[document.forms[1].first.value, document.forms[1].last.value] = [%q, %q]`, first, last))
		b.click(".days button", "")
	}
	b.visit("?dashboard=what-ran&from=2026-03-02&to=2026-03-03")
	oneDay := b.text("document.getElementById('coverage').textContent")
	// The browser is in Tokyo, where this is 21:00.
	b.see("td", "12:00")
	b.visit("?dashboard=what-ran&from=2026-03-02&to=2026-03-02")
	b.see("#coverage", oneDay)

	b.do(chromedp.Navigate(b.url + "?dashboard=what-ran&from=2026-02-30"))
	b.see("#notice", "from must be a date")
	b.see("summary.chosen", "“2026-02-30” to now")
	b.see("#status", "Not current")

	b.click("summary", "Time (UTC)")
	pick("2026-03-03", "2026-03-02")
	b.see(".days .fault", "before the first")
	pick("2026-03-02", "2026-03-02")
	b.see("#coverage", oneDay)
	b.expect(`document.querySelector("summary b").textContent`, "Mar 2, 2026")
}

func checkStrayParameters(b *tab) {
	b.visit("?dashboard=nope&teem=payments")
	b.see("#remarks", "no dashboard named “nope”")
	b.see("#remarks", "no filter named “teem”")
	b.visit("?dashboard=pipeline-health&skill=deploy")
	b.see("#remarks", "has no Skill filter")
	b.click("#remarks a", "Remove")
	b.await(`document.getElementById("remarks").hidden && !location.search.includes("skill")`)
	b.visit("?dashboard=guard&skill=deploy&from=90d")
	b.click("nav a", "Pipeline health")
	b.await(`location.search === "?dashboard=pipeline-health&from=90d"`)
}

func checkLinksAndBack(b *tab) {
	const top = `Math.round(document.querySelector("[data-name=shadowed-machines]")?.getBoundingClientRect().top)`
	b.visit("")
	b.click(`#panels a[href$="#shadowed-machines"]`, "")
	b.await(`document.activeElement.dataset.name === "shadowed-machines" && scrollY > 0 && ` + top + ` < innerHeight / 2`)
	b.text("scrollBy(0, -77)")
	left := b.text(top)
	b.click("nav a", "Substitution")
	b.see("body[data-state=live] #title", "Substitution")
	b.expect("scrollY", "0")
	b.text("history.back()")
	b.see("body[data-state=live] #title", "Silent shadowing")
	b.expect(top, left)
}

func checkTrends(b *tab) {
	b.visit("")
	b.see("[data-name=shadowing-rate-over-time] .chart-footer", "fewer than 10")
	b.see("[data-name=shadowing-rate-over-time] circle.few", "")

	// A day's rate is that of its cases, and not the mean of its steps' rates.
	b.text(`Promise.all([import("./pool.js"), import("./series.js")]).then(([{pool}, {Series}]) => {
		const [time, rate, whole] = [{name: "t"}, {name: "r", unit: "ratio"}, {name: "n"}];
		const rows = Array.from({length: 20}, (_, i) => ({t: new Date(i * 216e5).toISOString(), r: [1, null, 0, 0][i % 4], n: [3, 0, 2, 7][i % 4]}));
		const pooled = pool(rows, 21600, {time, rate, whole});
		window.pooled = pooled.step + " " + pooled.rows.map((row) => row.r);
		const chart = new Series({title: "", values: ["r"], query: {columns: [time, rate, whole]}});
		chart.element.id = "zeros";
		document.querySelector("main").append(chart.element);
		chart.update(rows.map((row) => ({...row, r: 0})), {step_seconds: 21600});
	})`)
	b.see("#zeros text", "100%")
	b.expect("window.pooled", "86400 0.25,0.25,0.25,0.25,0.25")
}

func checkPhone(b *tab) {
	b.do(chromedp.EmulateViewport(360, 700, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.visit("")
	b.expect("document.documentElement.scrollWidth", "360")
	b.expect(`[...document.querySelectorAll(".more")].every((link) =>
		link.getBoundingClientRect().top >= link.closest(".panel").querySelector(".about").getBoundingClientRect().bottom)`, "true")
	b.expect(`document.getElementById("tabs").checkVisibility()`, "false")
	b.tap("#menu-button")
	b.tap("nav [data-key=what-ran]")
	b.see("body[data-state=live] #title", "What ran")
	b.tap(".dropdown:nth-of-type(3) summary")
	b.await(`((box) => box?.left >= 0 && box.right <= 360)(document.querySelector("[open] .menu")?.getBoundingClientRect())`)
	b.tap("#title")
	b.tap(".plot")
	b.see(".tooltip", "Tap again")
	b.expect("location.search", "?dashboard=what-ran")
	b.tap(".plot")
	b.await(`location.search.includes("from=")`)
}

func checkRefresh(b *tab, arrive func(session string)) {
	const place = `document.activeElement.dataset.key + " " + Math.round(document.activeElement.closest(".panel").getBoundingClientRect().top)`
	b.visit("?dashboard=what-ran")
	b.text(`[...document.querySelectorAll("[data-name=used-copies] td a")].at(-1).focus()`)
	before := b.text(place)
	arrive("first")
	b.see("#coverage", "11 sessions")
	b.expect(place, before)

	b.text(`getSelection().selectAllChildren(document.querySelector("tbody"))`)
	selected := b.text("getSelection()")
	arrive("second")
	b.see("#status", "Paused while text is selected")
	b.expect("getSelection()", selected)
	b.text("getSelection().removeAllRanges()")
	b.see("#coverage", "12 sessions")
	b.see("#status", "Live")
}

func checkHanging(b *tab) {
	b.visit("?dashboard=guard")
	b.text(`window.patient = AbortSignal.timeout, AbortSignal.timeout = () => patient.call(AbortSignal, 50)`)
	b.hanging.Store(true)
	b.see("#notice", "not current: skilltail gave no answer")
	b.see("#status", "Not current")
	b.hanging.Store(false)
	b.text("AbortSignal.timeout = patient")
	b.see("#status", "Live")
}

func TestBrowserSaysThatClickHouseIsDown(t *testing.T) {
	findChromium(t)
	engine := testenv.OwnEngine(t)
	db := testenv.Migrated(t, engine.DSN("skilltail"))
	catalogtest.Insert(t, db, catalogtest.History()...)
	b := openTab(t, Config{Store: db})
	b.visit("?dashboard=guard")
	b.mayFail.Store(true)
	engine.Close()
	b.see("#notice", "not current: ClickHouse did not answer")
	b.see("#status", "Not current")
	b.see("#alert-count", "Alerts unknown")
	b.see("#coverage", "10 sessions")

	// The old figures must not pass for those of another range.
	b.click("summary", "Time")
	b.click(".periods a", "Last hour")
	b.see("#notice", "This page is not current")
	b.expect(`[...document.querySelectorAll("#panels, #coverage")].some((e) => e.checkVisibility())`, "false")
}

// rollBack stores a later session with no shadow on each machine of rollOut.
func rollBack(t *testing.T, db *store.Store, model schema.Update) {
	t.Helper()
	var batches []store.Batch
	for machine := range 8 {
		update := model
		update.Session, update.Machine = fmt.Sprint("mended-", machine), fmt.Sprint("m", machine)
		update.StartedAt, update.Evidence = time.Now().Add(-time.Minute), schema.EvidenceObserved
		update.Sessions, update.Shadows = slices.Clone(model.Sessions), nil
		update.Sessions[0].ID = update.Session
		batches = append(batches, store.Batch{Collector: update.Machine, Envelope: testenv.Envelope(update)})
	}
	if err := db.Insert(t.Context(), batches); err != nil {
		t.Fatal(err)
	}
}

func TestBrowserDropsAResolvedAlert(t *testing.T) {
	db, model := testenv.ClickHouse(t), catalogtest.History()[1]
	rollOut(t, db, model)
	b := openTab(t, Config{Store: db})
	b.visit("")
	b.see(".alert", "Shadowing spike")
	b.see("#alert-count", "firing")
	rollBack(t, db, model)
	b.await(`document.getElementById("alert-count").hidden && document.getElementById("alerts").hidden`)
}
