// Package openclaw holds all that is special to OpenClaw.
package openclaw

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Agent describes OpenClaw.
var Agent = &agent.Agent{
	Name:       "openclaw",
	Title:      "OpenClaw",
	ConfigDir:  func(host agent.Host) string { return paths.Join(host.Home, ".openclaw") },
	Locations:  func(agent.Host) []agent.Location { return nil },
	Recognizes: func(jsonl.Value) bool { return false },
	Layout:     func(agent.Host, agent.Place) agent.Layout { return agent.Layout{} },
}
