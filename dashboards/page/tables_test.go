package page

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"mvdan.cc/sh/v3/shell"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

const formula = "=1+1"

// manySkills stores a use each of a formula and of skill-000 to skill-119.
func manySkills(t *testing.T) *store.Store {
	t.Helper()
	db := testenv.ClickHouse(t)
	updates := []schema.Update{testenv.UseOf("first", formula)}
	for i := range 120 {
		updates = append(updates, testenv.UseOf(fmt.Sprint("s", i), fmt.Sprintf("skill-%03d", i)))
	}
	catalogtest.Insert(t, db, updates...)
	return db
}

func TestTableRoutes(t *testing.T) {
	db := manySkills(t)
	for path, want := range map[string]string{
		"queries/used-copies?sort=-skill&offset=2&limit=1": `"rows":[{"skill":"skill-117"`,
		"queries/used-copies?search=SKILL-11&limit=3":      `"truncated":true,"total":10`,
		"dashboards/what-ran":                              `"total":121`,
		"dashboards/what-ran?used-copies.search=skill-007": `"total":1,`,
		"queries/used-copies?sort=rand()":                  "has no column",
		"queries/used-copies?sort=skill&sort=dir":          "takes one value",
		"queries/used-copies?offset=-1":                    "offset must be",
		"queries/used-copies?outcome=both":                 `"notice":"The outcome filter does not apply to used-copies`,
		"queries/used-copies?search=%ff":                   "must be UTF-8",
		"queries/used-copies?format=xml":                   "json or csv",
		"dashboards/what-ran?sort=skill":                   "no filter named",
		"dashboards/what-ran?dead-weight.sort=skill":       "no filter named",
	} {
		if got := get(t, db, "localhost:80", "localhost", "/api/v1/"+path).Body.String(); !strings.Contains(got, want) {
			t.Errorf("%s: got %.300s; want %s", path, got, want)
		}
	}

	for params, want := range map[string]struct {
		rows int
		file string
	}{"": {121, "used-copies.csv"}, "&limit=5": {5, "used-copies-only-5-of-121-rows.csv"}} {
		response := get(t, db, "localhost:80", "localhost", "/api/v1/queries/used-copies?format=csv&sort=skill"+params)
		records, err := csv.NewReader(response.Body).ReadAll()
		if err != nil || len(records) != want.rows+1 || records[1][0] != "'"+formula {
			t.Errorf("with %q, the download is %q, %v", params, records, err)
		}
		if got := response.Header().Get("Content-Disposition"); got != "attachment; filename="+want.file {
			t.Errorf("with %q, the download is sent as %s", params, got)
		}
	}

	unknown := get(t, db, "localhost:80", "localhost", "/api/v1/queries/use-totals?format=csv&skill=absent")
	got := []string{unknown.Header().Get("Content-Disposition"), unknown.Header().Get("X-No-Data"), strings.TrimSpace(unknown.Body.String())}
	if want := []string{"attachment; filename=use-totals-no-data.csv", "No such skill here.", "uses,skills"}; !slices.Equal(got, want) {
		t.Errorf("for an unknown skill, the download is %q, want %q", got, want)
	}
}

func TestCommandCarriesTheView(t *testing.T) {
	const awkward = `it's $(a) "name"`
	params := url.Values{"from": {"2026-03-01"}, "to": {"1d"}, "repo": {"shop", awkward}, "sort": {"-uses"}, "search": {"a b"}, "offset": {"5"}}
	response := get(t, testenv.ClickHouse(t), "localhost:80", "localhost", "/api/v1/queries/used-copies?"+params.Encode())
	var answer struct {
		Results map[string]struct{ Command string }
	}
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"skilltail", "report", "used-copies", "--since", "2026-03-01T00:00:00Z", "--until", "1d",
		"--repo", "shop", "--repo", awkward, "--search", "a b", "--sort", "-uses", "--format", "csv",
	}
	if got, err := shell.Fields(answer.Results["used-copies"].Command, nil); err != nil || !slices.Equal(got, want) {
		t.Errorf("a shell reads the command as %q, %v", got, err)
	}
}

func TestOnlyCommandsThatReadTheStoreNameItsFolder(t *testing.T) {
	query := &catalog.Query{Columns: []catalog.Column{{Name: "skill"}, {Name: "command", Unit: catalog.Command}}}
	const compare = "skilltail compare --by model"
	rows := [][]any{{compare, compare}, {"deploy", "skilltail tidy"}}
	(&api{dataDir: "/srv/skill data"}).pointAtStore(query, &catalog.Result{Rows: &output.Grid{Rows: rows}})
	if want := [][]any{{compare, compare + " --data '/srv/skill data'"}, {"deploy", "skilltail tidy"}}; !reflect.DeepEqual(rows, want) {
		t.Errorf("got %q", rows)
	}
}

func TestBrowserSortsSearchesAndPagesATable(t *testing.T) {
	db := manySkills(t)
	b := openTab(t, Config{Store: db, DataDir: "/srv/skill data"})
	dashboard, _ := catalog.FindDashboard("what-ran")
	i := slices.IndexFunc(dashboard.Panels, func(p catalog.Panel) bool { return p.Query.Name == "used-copies" })
	panel := fmt.Sprintf(".panel:nth-child(%d) ", i+1)
	first := panel + "tbody tr:first-child"

	b.visit("?dashboard=what-ran&from=2000-01-01")
	b.see(panel+".row-count", "1–25 of 121 rows")
	b.click(panel+"th button", "Skill")
	b.see(panel+"th[aria-sort=ascending]", "Skill")
	b.do(chromedp.KeyEvent("\r"))
	b.see(first, "skill-119")
	b.click(panel+".pager a", "Next")
	b.see(first, "skill-094")
	b.visit(b.text("location.search"))
	b.see(panel+".row-count", "26–50 of 121 rows")

	b.do(chromedp.SendKeys(chromedp.CSS(panel+"input"), "skill-00"))
	b.see(panel+".row-count", "10 matching rows")
	catalogtest.Insert(t, db, testenv.UseOf("later", "skill-00x"))
	b.see(first, "skill-00x")
	if got := b.text("document.activeElement.value"); got != "skill-00" {
		t.Errorf("after a refresh, the focus is on %q", got)
	}
	b.see(panel+`a[download][href$="used-copies?from=2000-01-01&sort=-skill&search=skill-00&format=csv"]`, "Download CSV")
	b.click(panel+"summary", "As a command")
	b.see(panel+"code", "--since 2000-01-01T00:00:00Z --search skill-00 --sort -skill --data '/srv/skill data'")
	b.click(panel+".command button", "Copy")
	b.see(panel+".command button", "Copied")

	b.do(chromedp.EmulateViewport(360, 740))
	b.see(panel+"[data-layout=stacked] th button", "Skill")
	if b.text(`[...document.querySelectorAll(".table-panel .body, .table-frame")].some((e) => e.scrollHeight > e.clientHeight + 1) ||
		document.documentElement.scrollWidth > innerWidth`) != "false" {
		t.Error("at 360 px, a table scrolls or is cut")
	}
	b.do(chromedp.SendKeys(chromedp.CSS(panel+"input"), " absent"))
	b.see(panel+".empty", "No row has")
}
