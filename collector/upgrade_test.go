package collector_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// version1Laptop returns a machine as the first release's collector left it.
func version1Laptop(t *testing.T, p *pipetest.Pipeline) *pipetest.Laptop {
	l := p.Laptop(testhome.New(t))
	for name, dir := range map[string]string{"data.tar.gz": l.Config.DataDir, "root.tar.gz": l.Root} {
		packed, err := os.ReadFile(filepath.Join("../e2e/testdata/formats/v1", name))
		must(t, err)
		testhome.Unpack(t, packed, dir)
	}

	// An archive rounds times, which would make the transcripts look changed.
	must(t, state.Folder{DataDir: l.Config.DataDir}.View(func(tx *bolt.Tx) error {
		return state.Files.Each(tx, func(path string, record *state.File) { l.Touch(path, record.Time()) })
	}))
	return l
}

func TestTranscriptsThatVersion1ReadGetTheirRequestsOnce(t *testing.T) {
	p := pipetest.New(t)
	l := version1Laptop(t, p)
	const projects = testhome.Home + "/.claude/projects/-home-dev-work-shop/"
	l.Remove(projects + "streamed.jsonl")
	l.Collect()
	expect(t, p, "SELECT DISTINCT session, skill FROM requests ORDER BY session", "[[stored deploy] [waiting deploy]]")
	// What the first release had sent is not sent again.
	expect(t, p, "SELECT count() FROM uses WHERE session = 'stored'", "[[0]]")

	// Any reading of a transcript is reported, which would fail here.
	again, err := collector.New(l.Config)
	must(t, err)
	defer again.Close()
	must(t, again.CatchUp(t.Context(), unreachable{}))

	// A session that can't be read again keeps what its prompt was found to ask for.
	must(t, again.Resend())
	centre, err := again.Connect(collector.NATS{URL: p.NATS})
	must(t, err)
	defer centre.Close()
	must(t, again.CatchUp(t.Context(), centre))
	expect(t, p, "SELECT asked FROM verdicts WHERE session = 'streamed'", "[[true]]")
}

// ageState makes all that was read look like the work of an earlier reading version.
func ageState(t *testing.T, l *pipetest.Laptop) {
	store, err := state.Open(state.Folder{DataDir: l.Config.DataDir}, "", testenv.Logger(t))
	must(t, err)
	defer store.Close()
	version := regexp.MustCompile(`"reading_version":\d+`)
	must(t, store.Update(func(tx *bolt.Tx) (err error) {
		for _, name := range []string{string(state.Files), string(state.Sessions)} {
			table := state.Table[json.RawMessage](name)
			for _, key := range table.Keys(tx) {
				var record json.RawMessage
				err = errors.Join(err, table.Get(tx, key, &record))
				record = version.ReplaceAll(record, []byte(`"reading_version":0`))
				err = errors.Join(err, table.Put(tx, key, &record))
			}
		}
		return err
	}))
}

func TestANewReadingVersionReplacesWhatPromptsAskedFor(t *testing.T) {
	p := pipetest.New(t)
	l := newLaptop(t, p)
	installReviewers(l.Machine)
	l.Write(repoPolicy, "contests: [{skill: code-review}]\n")
	c := testhome.NewClaude("s")
	const prompt = "Do a code review of my changes"
	text := c.Prompt(prompt).Skill("review", ownReview).Take()
	l.Write(c.Path(), text)
	l.Collect()
	const sql = "SELECT (SELECT count() FROM requests WHERE skill = 'code-review'), (SELECT countIf(asked) FROM verdicts)"
	expect(t, p, sql, "[[1 1]]")

	// Another prompt stands in for a matcher that now reads the same one otherwise.
	l.Write(c.Path(), strings.Replace(text, prompt, "What time is it?", 1))
	ageState(t, l)
	l.Collect()
	expect(t, p, sql, "[[0 0]]")
	l.AwaitScan()
}
