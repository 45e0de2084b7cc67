// Package agent defines what an agent's package must provide, and the
// agent-neutral actions that its parser gives. It knows no particular agent.
package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/skilltail/skilltail/internal/base/jsonl"
)

// Agent is all that is special to one coding agent.
type Agent struct {
	// Name identifies the agent in events, such as "claude-code".
	Name string
	// Title is its name for people.
	Title string
	// Unverified, if set, tells a person in a sentence why its counts can't be vouched for.
	Unverified string
	// Declared is set for a team's own agent, which configuration describes.
	Declared bool
	// ConfigDir returns the folder of its personal settings on a host.
	ConfigDir func(Host) string
	// Locations says where it keeps transcripts on a host.
	Locations func(Host) []Location
	// Recognizes reports whether a record, or a whole document, can only be
	// from this agent's transcripts.
	Recognizes func(record jsonl.Value) bool
	// NewParser starts on one transcript. Path is where it lies on the host,
	// and for a loose file just the name that the user gave.
	NewParser func(host Host, path string) Parser
	// ReadDatabase is needed only with the format Database. It gives the
	// actions recorded since cursor, which is nil at first, and returns the next
	// cursor as JSON. It may repeat actions. File is a path on this machine.
	ReadDatabase func(ctx context.Context, file string, cursor []byte, sink Sink) ([]byte, error)
	// RecognizesDatabase goes with ReadDatabase. It reports whether a loose database has this agent's tables.
	RecognizesDatabase func(file string) bool
	// Layout says where a session finds skills, and which copy wins.
	Layout func(Host, Place) Layout
	// Switches, if set, gives the reversible ways to hold one skill back, the gentlest to its files first.
	Switches func(Host, Place, Installed) []Switch
	// Precedence tells a person, in a sentence, which of two same-named copies wins.
	Precedence string
	// LoadsByReading is set where the model has no tool for skills, and takes
	// one up by reading its SKILL.md.
	LoadsByReading bool
	// ListingBudget is how many characters of skills' names and descriptions it
	// shows any model in full, and 0 where that is unknown.
	ListingBudget int
	// BundledListing is how many of those each built-in skill takes, however full the listing is.
	BundledListing map[string]int
	// Shapes recognise its skills roots in any path, with no disk to look at.
	Shapes []Shape
	// PluginManifest, if set, is the file that marks a folder as one of its plugins, wherever that lies.
	PluginManifest string
	// PluginsIn, if set, returns the plugins that it could install from a folder.
	PluginsIn func(host Host, dir string) []Plugin
	// OutputNotes are what it adds to the output of a command or a search, such
	// as its words for no output. They show nothing of any file.
	OutputNotes Notes
	// Hooks is nil for an agent with no command hooks.
	Hooks *Hooks
}

// Parser turns the records of one transcript into actions.
//
// It is saved with encoding/json between two records, and restored into a new
// parser, so its exported fields are all that it can rely on remembering. They
// may hold ids, names and paths, but never a prompt, reply, command or output.
// Records can be repeated, and so may the actions.
type Parser interface {
	// Parse skips records that it doesn't need.
	Parse(record jsonl.Value, sink Sink)
}

// Format is how a transcript is stored.
type Format uint8

// The formats.
const (
	// Lines is one JSON record a line, and grows by appending.
	Lines Format = iota + 1
	// ZstdLines is Lines compressed with zstd.
	ZstdLines
	// Document is one JSON record for the whole file, which is rewritten.
	Document
	// Database is SQLite, with its write-ahead log beside it.
	Database
	// HookLog is Lines of hook payloads, from any of the agents.
	HookLog
	// GuardLog is the log that skilltail's own hook writes.
	GuardLog
)

// Location is a folder with transcripts in or below it.
type Location struct {
	Dir string
	// Files are tried in order, and the first that matches counts.
	Files []FilePattern
}

// FilePattern picks out transcripts.
type FilePattern struct {
	// Glob is relative to the location, in the syntax of path.Match, with **
	// for any number of folders. Only folders that can lead to a match are
	// searched and watched.
	Glob   string
	Format Format
	// Subagent files are read after the others.
	Subagent bool
}

// Named returns the one of agents that has the name, or nil.
func Named(agents []*Agent, name string) *Agent {
	for _, a := range agents {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Notes are lines in an agent's own words.
type Notes struct {
	// Lines must match whole, and Prefixes a line's start.
	Lines, Prefixes []string
}

// Match reports whether a line, without its ending, is one of the notes.
func (n *Notes) Match(line string) bool {
	return slices.Contains(n.Lines, line) ||
		slices.ContainsFunc(n.Prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
