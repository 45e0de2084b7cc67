package schema_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/skilltail/skilltail/schema"
)

// This reads one NATS message. Only the subject says who sent it.
func ExampleDecode() {
	subject := "skilltail.v1.events.laptop-7"
	data := []byte(`{"version": 1, "queued_at": "2026-03-04T09:00:05Z", "updates": [{
		"agent": "claude-code", "session": "s1", "started_at": "2026-03-04T09:00:00Z",
		"evidence": "observed", "revision": 9223372036854775809,
		"uses": [{"id": "call-1", "at": "2026-03-04T09:00:01Z", "skill": "deploy", "dir": "~/.claude/skills/deploy",
			"scope": "personal", "via": "tool", "part": "instructions"}]}]}`)

	collector, err := schema.CollectorOf(subject)
	if err != nil {
		log.Fatal(err)
	}
	envelope, err := schema.Decode(data)
	if err != nil {
		log.Fatal(err)
	}
	for _, update := range envelope.Updates {
		for _, use := range update.Uses {
			fmt.Println(collector, update.Session, use.Skill, use.Scope)
		}
	}
	// Output: laptop-7 s1 deploy personal
}

// A message from a later release is not malformed, and must be kept.
func ExampleDecode_newer() {
	_, err := schema.Decode([]byte(`{"version": 99, "updates": "a later layout"}`))
	fmt.Println(errors.Is(err, schema.ErrNewerEnvelope))
	// Output: true
}
