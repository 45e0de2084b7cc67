package schema_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/schema"
)

const withGuards = `{"version":2,"machines":[{"revision":1,"heartbeats":[
{"id":"heartbeat","at":"2026-03-04T05:06:07Z","oldest_queued_at":"2026-03-04T05:06:07Z","guards":%q}]}]}`

func TestGuardsSurviveAnEnvelope(t *testing.T) {
	states := map[string]schema.GuardState{"codex": schema.GuardStateMissing, "claude-code": schema.GuardStateReady}
	envelope, err := schema.Decode(fmt.Appendf(nil, withGuards, schema.GuardsOf(states)))
	if err != nil {
		t.Fatal(err)
	}
	got := envelope.Machines[0].Heartbeats[0].Guards
	if got != "claude-code=ready codex=missing" || !maps.Equal(maps.Collect(got.All()), states) {
		t.Errorf("got %q", got)
	}
}

func TestNoAgentsIsNotUnknown(t *testing.T) {
	envelope, err := schema.Decode(fmt.Appendf(nil, withGuards, schema.GuardsOf(nil)))
	if err != nil || envelope.Machines[0].Heartbeats[0].Guards != schema.NoAgents {
		t.Errorf("got %+v, %v", envelope, err)
	}
}

func TestMalformedGuardsAreRefused(t *testing.T) {
	for _, guards := range []string{"codex", "=ready", "codex=secret", "a=ready\nb=ready"} {
		_, err := schema.Decode(fmt.Appendf(nil, withGuards, guards))
		if err == nil || !strings.Contains(err.Error(), "heartbeats[0]: guards") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", guards, err)
		}
	}
}

func TestAnEphemeralIDIsACollectorsID(t *testing.T) {
	id, err := schema.CollectorOf(schema.Subject(schema.EphemeralPrefix + "ci"))
	if err != nil || !schema.IsEphemeral(id) || schema.IsEphemeral("ephemeral-ci") {
		t.Errorf("got %q, %v", id, err)
	}
}
