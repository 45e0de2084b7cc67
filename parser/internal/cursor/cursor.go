// Package cursor holds all that is special to Cursor.
package cursor

import (
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

// Agent describes Cursor.
var Agent = &agent.Agent{
	Name:       "cursor",
	Title:      "Cursor",
	ConfigDir:  func(host agent.Host) string { return paths.Join(host.Home, ".cursor") },
	Locations:  func(agent.Host) []agent.Location { return nil },
	Recognizes: func(jsonl.Value) bool { return false },
	Layout:     func(agent.Host, agent.Place) agent.Layout { return agent.Layout{} },
}
