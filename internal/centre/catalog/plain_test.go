package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/catalog"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/testkit/catalogtest"
	"github.com/skilltail/skilltail/internal/testkit/fleettest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/schema"
)

// plainExposures has a row for each install, with no hashes and no arrays. It
// holds where an install has one state, which began when its files last changed.
const plainExposures = `(
  SELECT collector, repo, skill, scope, if(scope = 'project', repo, '') AS home, sum(of_day) AS exposed, sum(matched_of_day) AS watched,
    least(exposed, sum(undescribed)) AS dropped, minIf(first_of_day, of_day > 0) AS first_start, max(closed) AS last_start
  FROM (
    SELECT i.collector AS collector, i.repo AS repo, skill, scope, min(started_at) AS opened, max(started_at) AS closed,
      countIf(has(bare, skill)) + countIf(has(unlisted, skill)) AS undescribed,
      if(opened >= any(since), count(), closed >= any(since)) AS of_day, if(opened >= any(since), opened, closed) AS first_of_day,
      greatest(any(since), any(began)) AS watched_since, max(matches) * if(opened >= watched_since, count(), closed >= watched_since) AS matched_of_day
    FROM installs AS i JOIN sessions AS s ON i.collector = s.collector AND i.agent = s.agent AND i.repo = s.repo
    LEFT JOIN (SELECT collector AS asker, 1 AS matches, min(started_at) AS began FROM raw_requests GROUP BY collector) AS r ON asker = i.collector
    GROUP BY collector, repo, skill, scope, toDate(started_at))
  GROUP BY collector, repo, skill, scope HAVING exposed > 0)`

const plainUnused = `(
  SELECT * FROM ` + plainExposures + ` AS exposure LEFT JOIN (
    SELECT collector, repo, name AS skill, scope, count() AS fitted
    FROM requests ARRAY JOIN if(outcome = 'neither', [skill], arrayConcat([skill], also_fit)) AS name GROUP BY collector, repo, name, scope
  ) AS demand USING (collector, repo, skill, scope)
  WHERE (skill, scope, home) NOT IN (SELECT skill, scope, if(scope = 'project', repo, '') FROM uses WHERE NOT for_edit)
    AND skill NOT IN (SELECT skill FROM uses WHERE scope = 'unknown' AND NOT for_edit))`

const plainActions = `SELECT skill, repo, argMin(evidence, (-part, precedence, instead)) FROM (
  SELECT contest AS skill, repo, 1 AS precedence, '' AS instead, countIf(outcome = 'substituted') AS part,
    format('Only a rival ran in {} of {} sessions that asked. The guard was off in {} of them.',
      part, count(), countIf(outcome = 'substituted' AND guard = 'off')) AS evidence
  FROM verdicts WHERE asked AND NOT deliberate AND NOT maintenance GROUP BY skill, repo HAVING part > 0
  UNION ALL SELECT skill, repo, 2, instead, countIf(outcome = 'substituted') AS part,
    format('That skill ran instead for {} of {} requests (estimated).', part, sum(count()) OVER (PARTITION BY skill, repo))
  FROM requests WHERE scope = 'project' AND (skill, repo) NOT IN (SELECT contest, repo FROM verdicts WHERE declared)
  GROUP BY skill, repo, instead QUALIFY part >= 3 AND instead != skill
  UNION ALL SELECT skill, repo, 3, '', countIf(outcome = 'neither') AS part, format('No skill ran for {} of {} requests (estimated).', part, count())
  FROM requests GROUP BY skill, repo HAVING part >= 3)
GROUP BY skill, repo`

// plainForms gives some columns of a query, and SQL that works them out in the obvious way.
var plainForms = []struct{ query, columns, sql string }{
	{"dead-weight", "skill scope home reason collectors sessions first_session last_session requests matched_sessions",
		`SELECT skill, scope, home, if(dropped * 2 > exposed, 'description-dropped', 'never-chosen') AS reason,
  uniqExact(collector), sum(exposed), min(first_start), max(last_start), sum(fitted), sum(watched)
FROM ` + plainUnused + " GROUP BY skill, scope, home, reason"},
	{"unused-skills", "skill scope collectors sessions idle_reads",
		`SELECT skill, scope, length(groupUniqArrayArray(holders)), sum(total), sum(idle) FROM (
  SELECT skill, scope, home, groupArray(collector) AS holders, sum(exposed) AS total FROM ` + plainUnused + ` GROUP BY skill, scope, home
) AS unused LEFT JOIN (
  SELECT skill, scope, if(scope = 'project', repo, '') AS home, countIf(for_edit) AS idle FROM uses GROUP BY skill, scope, home
) AS reads USING (skill, scope, home) GROUP BY skill, scope`},
	{"context-by-skill", "skill listing_estimate", "SELECT skill, sum(10 * (exposed - dropped)) FROM " + plainExposures + " GROUP BY skill"},
	{"top-actions", "skill repo evidence", plainActions},
	{"folder-list-rows", "dir machine latest_session last_changed",
		"SELECT dir, argMax(machine, (at, session)), argMax(session, (at, session)), max(at) FROM writes GROUP BY collector, dir"},
	{"constraints-by-outcome", "skill constraint outcome broken decided session",
		`SELECT contest, constraint, outcome, countIf(result = 'broken'), count(), argMaxIf(session, (started_at, session), result = 'broken')
FROM checks WHERE asked AND NOT deliberate GROUP BY contest, constraint, exclusive, outcome`},
}

// randomFleet is a few collectors' libraries and sessions, and then late
// deliveries that repeat, revise or retract some. One collector sends no request.
func randomFleet(random *rand.Rand) (first, late []store.Batch) {
	skills := []string{"build", "deploy", "lint", "notes", "review", "ship"}
	someTime := func() time.Time {
		return catalogtest.Day(1 + random.IntN(4)).Add(time.Duration(random.IntN(4)) * time.Hour)
	}
	for _, collector := range []string{"a", "b", "old"} {
		var installs []schema.Install
		for _, skill := range skills {
			personal := install(skill, "v1", schema.StandingOffered, 1, 0)
			for _, row := range []schema.Install{personal, inRepository(personal, "shop"), inRepository(personal, "blog"), inRepository(personal, "")} {
				row.Since = someTime()
				row.ModifiedAt = row.Since
				installs = append(installs, row)
			}
		}
		sent, again := testenv.Envelope(), testenv.Envelope()
		sent.Machines = []schema.MachineUpdate{{Machine: "m", Revision: 1, MachineRows: schema.MachineRows{Installs: installs}}}
		for i := range 120 {
			update := randomLibrarySession(random, fmt.Sprint("s", i), someTime(), skills)
			if collector == "old" || collector == "b" && update.StartedAt.Before(catalogtest.Day(2).Add(time.Hour)) {
				update.Requests = nil
			}
			sent.Updates = append(sent.Updates, update)
			if random.IntN(4) == 0 {
				update.Revision += uint64(random.IntN(2))
				if update.Revision > 1 {
					update.Repo, update.Retracted = "blog", oneOf(random, true, false)
				}
				again.Updates = append(again.Updates, update)
			}
		}
		first = append(first, store.Batch{Collector: collector, Envelope: sent})
		late = append(late, store.Batch{Collector: collector, Envelope: again})
	}
	return first, late
}

// randomLibrarySession puts only the first three skills to work, and judges only the first two.
func randomLibrarySession(random *rand.Rand, id string, at time.Time, skills []string) schema.Update {
	outcome := func() schema.Outcome {
		return oneOf(random, schema.OutcomeIntended, schema.OutcomeSubstituted, schema.OutcomeSubstituted, schema.OutcomeNeither)
	}
	use := useOn(1, oneOf(random, skills...), schema.PartInstructions)
	use.Scope = oneOf(random, schema.ScopePersonal, schema.ScopeProject)
	use.ForEdit = slices.Index(skills, use.Skill) > 2 || random.IntN(8) > 0
	if use.Skill == skills[0] {
		use.Scope = schema.ScopeUnknown
	}
	request := catalogtest.Request(oneOf(random, skills...), oneOf(random, schema.ScopePersonal, schema.ScopeProject, schema.ScopeProject), outcome())
	request.At, request.AlsoFit = at, skills[:random.IntN(3)*2]
	if request.Instead != "" {
		request.Instead = oneOf(random, request.Skill, "rival", "rival")
	}
	contest := oneOf(random, skills[:2]...)
	verdict := schema.Verdict{
		Row: schema.Row{ID: contest}, Contest: contest, Outcome: outcome(), Declared: contest == skills[0], RivalInstalled: true,
		Asked: random.IntN(3) == 0, Deliberate: random.IntN(5) == 0, Guard: oneOf(random, schema.GuardOff, schema.GuardWarn),
	}
	check := schema.Check{
		Row: verdict.Row, Contest: contest, Constraint: oneOf(random, "note", "no-git"), Exclusive: oneOf(random, true, false),
		Result: oneOf(random, schema.ResultMet, schema.ResultBroken), Outcome: verdict.Outcome, Asked: verdict.Asked, Deliberate: verdict.Deliberate,
	}
	write := schema.Write{Row: schema.Row{ID: "w"}, At: at, Skill: use.Skill, Dir: use.Dir, Scope: schema.ScopePersonal, Change: schema.ChangeEdited}
	update := librarySession(1, oneOf(random, "small", "large"), schema.Rows{
		Uses: []schema.Use{use}, Requests: []schema.Request{request}, Verdicts: []schema.Verdict{verdict},
		Checks: []schema.Check{check}, Writes: []schema.Write{write},
	})
	update.Session, update.StartedAt, update.Repo, update.Machine = id, at, oneOf(random, "shop", "blog", ""), oneOf(random, "m1", "m2")
	update.Sessions[0].ID = id
	update.Sessions[0].Bare, update.Sessions[0].Unlisted = skills[:random.IntN(4)], skills[4+random.IntN(3):]
	return update
}

func sortedLines(rows [][]any) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintln(row...))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestTunedQueriesAgreeWithTheirPlainForms(t *testing.T) {
	first, late := randomFleet(rand.New(rand.NewPCG(13, 17)))
	single, sharded := testenv.ClickHouse(t), fleettest.NewShards(t, 2).Stores()[0]
	for _, db := range []*store.Store{single, sharded} {
		for _, batches := range [][]store.Batch{first, late} {
			if err := db.Insert(t.Context(), batches); err != nil {
				t.Fatal(err)
			}
		}
	}

	for _, form := range plainForms {
		t.Run(form.query, func(t *testing.T) {
			want, err := single.Query(t.Context(), form.sql, nil)
			if err != nil || len(want.Rows) < 5 {
				t.Fatalf("the plain form gave %v, %v", want, err)
			}
			query, _ := catalog.FindQuery(form.query)
			all := viewOf(t, single, query, catalog.TableView{}).Rows
			var got [][]any
			for _, row := range all.Rows {
				var cells []any
				for column := range strings.FieldsSeq(form.columns) {
					cells = append(cells, row[slices.Index(all.Columns, column)])
				}
				got = append(got, cells)
			}
			if sortedLines(got) != sortedLines(want.Rows) {
				t.Errorf("got\n%swant\n%s", sortedLines(got), sortedLines(want.Rows))
			}
		})
	}

	// These pass values between their parts, or lean on a table's settings.
	for _, name := range []string{"dead-weight", "unused-skills", "top-actions", "folder-list-rows", "pair-list-rows", "verdict-list-rows", "compare-by-guard"} {
		t.Run(name+" on shards", func(t *testing.T) {
			query, _ := catalog.FindQuery(name)
			page := catalog.TableView{Sort: "-" + query.Columns[0].Name, Limit: 5}
			got, want := viewOf(t, sharded, query, page), viewOf(t, single, query, page)
			if want.Total == 0 || got.Total != want.Total || fmt.Sprint(got.Rows.Rows) != fmt.Sprint(want.Rows.Rows) {
				t.Errorf("got %v of %d, want %v of %d", got.Rows.Rows, got.Total, want.Rows.Rows, want.Total)
			}
		})
	}
}
