// Package kimicode holds all that is special to Kimi Code.
package kimicode

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Agent describes Kimi Code.
var Agent = &agent.Agent{
	Name:       "kimi-code",
	Title:      "Kimi Code",
	ConfigDir:  func(host agent.Host) string { return paths.Join(host.Home, ".kimi-code") },
	Locations:  func(agent.Host) []agent.Location { return nil },
	Recognizes: func(jsonl.Value) bool { return false },
	Layout:     func(agent.Host, agent.Place) agent.Layout { return agent.Layout{} },
}
