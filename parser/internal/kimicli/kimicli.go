// Package kimicli holds all that is special to Kimi CLI.
package kimicli

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Agent describes Kimi CLI.
var Agent = &agent.Agent{
	Name:       "kimi-cli",
	Title:      "Kimi CLI",
	ConfigDir:  func(host agent.Host) string { return paths.Join(host.Home, ".kimi") },
	Locations:  func(agent.Host) []agent.Location { return nil },
	Recognizes: func(jsonl.Value) bool { return false },
	Layout:     func(agent.Host, agent.Place) agent.Layout { return agent.Layout{} },
}
