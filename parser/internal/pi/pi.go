// Package pi holds all that is special to pi.
package pi

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Agent describes pi.
var Agent = &agent.Agent{
	Name:       "pi",
	Title:      "pi",
	ConfigDir:  func(host agent.Host) string { return paths.Join(host.Home, ".pi/agent") },
	Locations:  func(agent.Host) []agent.Location { return nil },
	Recognizes: func(jsonl.Value) bool { return false },
	Layout:     func(agent.Host, agent.Place) agent.Layout { return agent.Layout{} },
}
