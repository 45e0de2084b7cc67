package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
	"github.com/skilltail/skilltail/schema"
)

// Each folder in testdata/formats was written by a release, and is never
// changed. Every later release must open all of them, whole. A folder holds:
//
//	envelope.json  an envelope, as it was queued
//	data.tar.gz    a data folder, with rows in ClickHouse, in NATS, in the outbox and in the hook's log
//	root.tar.gz    the machine that it was collected from
//	rows.txt       what the views must hold once all of it is delivered
//	rest.jsonl     the result of a call that the state is waiting for
const formatsDir = "testdata/formats"

const waitingTranscript = testhome.Home + "/.claude/projects/-home-dev-work-shop/waiting.jsonl"

func eachFormat(t *testing.T, test func(t *testing.T, read func(name string) []byte)) {
	entries, err := os.ReadDir(formatsDir)
	must(t, err)
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			test(t, func(name string) []byte {
				data, err := os.ReadFile(filepath.Join(formatsDir, entry.Name(), name))
				must(t, err)
				return data
			})
		})
	}
}

// holds reports whether got has all that want has. Later releases may add fields.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key, value := range want {
			if !holds(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, holds)
	}
	return reflect.DeepEqual(got, want)
}

func holdsJSON(got, want string) bool {
	var gotValue, wantValue any
	return json.Unmarshal([]byte(got), &gotValue) == nil && json.Unmarshal([]byte(want), &wantValue) == nil && holds(gotValue, wantValue)
}

func TestEveryReleasedEnvelopeDecodesWhole(t *testing.T) {
	newest := 0
	eachFormat(t, func(t *testing.T, read func(string) []byte) {
		envelope, err := schema.Decode(read("envelope.json"))
		must(t, err)
		newest = max(newest, envelope.Version)
		if again := testhome.JSONLine(envelope); !holdsJSON(again, string(read("envelope.json"))) {
			t.Errorf("a field was lost or changed:\n%s", again)
		}
	})
	if newest < schema.Version {
		t.Errorf("no fixture has envelope version %d; see TestRecordFormats", schema.Version)
	}
}

func TestEveryReleasedDataFolderOpensWhole(t *testing.T) {
	eachFormat(t, func(t *testing.T, read func(string) []byte) {
		m, data := testhome.New(t), t.TempDir()
		testhome.Unpack(t, read("data.tar.gz"), data)
		identity, err := pipetest.ReadIdentity(data)
		must(t, err)
		// With no transcripts on the machine, every row must come from the folder.
		r := startUp(t, m, data)
		want := strings.Split(strings.TrimSpace(string(read("rows.txt"))), "\n")
		testenv.Eventually(t, "every row of rows.txt", func() bool {
			got, err := pipetest.Stored(t.Context(), r.db, identity.ID)
			must(t, err)
			return !slices.ContainsFunc(want, func(wanted string) bool {
				view, row, _ := strings.Cut(wanted, " ")
				return !slices.ContainsFunc(got, func(line string) bool {
					return strings.HasPrefix(line, view+" ") && holdsJSON(line[len(view):], row)
				})
			})
		})

		// The collector must go on from its saved state, and count nothing twice.
		testhome.Unpack(t, read("root.tar.gz"), m.Root)
		m.Append(waitingTranscript, string(read("rest.jsonl")))
		pipetest.Await(t, r.db, pipetest.Collected{Host: m.Host(), DataDir: data})
	})
}
