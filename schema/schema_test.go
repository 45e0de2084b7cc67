package schema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/schema"
)

// version1 must decode in every later release.
const version1 = `{"version":1,"queued_at":"2026-03-04T05:07:00Z","updates":[{
"agent":"claude-code","session":"s1","started_at":"2026-03-04T05:06:07Z","machine":"m","repo":"shop","evidence":"observed","revision":9223372036854775809,
"sessions":[{"id":"s1","cwd":"~/shop","ended_at":"2026-03-04T05:06:59Z","source":"transcript","input_tokens":7}],
"uses":[{"id":"u","at":"2026-03-04T05:06:08Z","skill":"deploy","dir":"~/.claude/skills/deploy","scope":"personal","via":"tool","part":"instructions"}],
"failures":[{"id":"f","at":"2026-03-04T05:06:09Z","via":"read","part":"resource","why":"denied"}],
"writes":[{"id":"w","at":"2026-03-04T05:06:10Z","skill":"notes","scope":"nested","change":"edited"}],
"shadows":[{"id":"h","skill":"deploy","winner_scope":"personal","loser_scope":"project","silent":true}],
"verdicts":[{"id":"v","contest":"deploy","outcome":"substituted","first":"rival","offered":"hidden","intended_scope":"project","rival":"deploy","rival_scope":"personal"}]}]}`

const retraction = `{"version":1,"updates":[{"agent":"a","session":"s","started_at":"2026-03-04T05:06:07Z","evidence":"inferred","revision":2,
"retracted":true,"uses":[{"id":"u"}],"verdicts":[{"id":"v","contest":"deploy"}]}]}`

const withRequest = `{"version":2,"updates":[{
"agent":"a","session":"s","started_at":"2026-03-04T05:06:07Z","evidence":"inferred","revision":2,
"requests":[{"id":"r","at":"2026-03-04T05:06:08Z","skill":"deploy","dir":".claude/skills/deploy","scope":"project",
"outcome":"substituted","instead":"ship","instead_dir":"~/ship","instead_scope":"personal",
"also_fit":["release"],"offered":"whole"}]}]}`

func TestDecodeRequests(t *testing.T) {
	envelope, err := schema.Decode([]byte(withRequest))
	if err != nil {
		t.Fatal(err)
	}
	if r := envelope.Updates[0].Requests[0]; r.Instead != "ship" || r.AlsoFit[0] != "release" {
		t.Errorf("got %+v", r)
	}
}

func TestDecodeVersion1(t *testing.T) {
	envelope, err := schema.Decode([]byte(version1))
	if err != nil {
		t.Fatal(err)
	}
	if u := envelope.Updates[0]; u.Revision != 1<<63+1 || u.Uses[0].Skill != "deploy" || !u.Shadows[0].Silent || u.Verdicts[0].Outcome != schema.OutcomeSubstituted {
		t.Errorf("got %+v", u)
	}
	if envelope, err := schema.Decode([]byte(retraction)); err != nil || !envelope.Updates[0].Retracted {
		t.Errorf("retraction: got %+v, %v", envelope, err)
	}
}

func TestDecodeNamesTheFaultButNotTheValue(t *testing.T) {
	refused := func(valid, old, bad, want string) {
		t.Helper()
		_, err := schema.Decode([]byte(strings.Replace(valid, old, bad, 1)))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	refused(version1, `"version":1`, `"version":0`, "version 0")
	refused(version1, `]}]}`, ``, "malformed")
	refused(version1, `"s1"`, `""`, "updates[0]: session is missing")
	refused(version1, `9223372036854775809`, `0`, "revision is missing")
	refused(version1, `2026-03-04T05:06:07Z`, `1969-12-31T23:59:59Z`, "started_at is not between")
	refused(version1, `~/shop`, `/secret`, "sessions[0]: cwd is an absolute path")
	refused(version1, `~/.claude`, `C:\\secret`, "uses[0]: dir is an absolute path")
	refused(version1, `"denied"`, `"secret"`, "failures[0]: why is not one of")
	refused(version1, `"notes"`, `"secret\u001b"`, "writes[0]: skill holds a control character")
	refused(version1, `"notes"`, `"`+strings.Repeat("secret", 100)+`"`, "longer than 512")
	refused(version1, `"notes"`, `"`+strings.Repeat("x", schema.MaxEnvelopeBytes)+`"`, "the limit is")
	refused(withRequest, `~/ship`, `/secret`, "requests[0]: instead dir is an absolute path")
	refused(withRequest, `"substituted"`, `"secret"`, "requests[0]: outcome is not one of")
	refused(withRequest, `"release"`, `"secret\n"`, "requests[0]: also_fit holds a control character")
	refused(retraction, `"deploy"`, `""`, "verdicts[0]: contest is missing")
}

func TestNewerEnvelopeIsRecognisedWhateverItsShape(t *testing.T) {
	for _, data := range []string{`{"version":%d}`, `{"queued_at":"soon","updates":7,"version":%d}`} {
		data = fmt.Sprintf(data, schema.Version+1)
		if _, err := schema.Decode([]byte(data)); !errors.Is(err, schema.ErrNewerEnvelope) {
			t.Errorf("%s: got %v", data, err)
		}
	}
}

func TestCollectorOf(t *testing.T) {
	if id, err := schema.CollectorOf(schema.Subject("Lap_top-1")); id != "Lap_top-1" {
		t.Errorf("got %q, %v", id, err)
	}
	for _, subject := range []string{"laptop", schema.Subject(""), schema.Subject("a.b"), schema.AllSubjects, schema.Subject(strings.Repeat("a", 65))} {
		if id, err := schema.CollectorOf(subject); err == nil {
			t.Errorf("%s gave %q", subject, id)
		}
	}
}

// Whatever decodes must encode to something that decodes to the same.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{version1, retraction, withRequest, `{"version":99}`, `null`, `[[[[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		envelope, err := schema.Decode(data)
		if err != nil {
			return
		}
		first, err := json.Marshal(envelope)
		if err != nil || len(first) > schema.MaxEnvelopeBytes {
			return // Go reads some time zones that it won't write, and encoding adds the empty fields
		}
		again, err := schema.Decode(first)
		if err != nil {
			t.Fatal(err)
		}
		if second, _ := json.Marshal(again); string(first) != string(second) {
			t.Errorf("%s became %s", first, second)
		}
	})
}
