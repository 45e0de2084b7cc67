package collector

import (
	"log/slog"
	"time"

	"github.com/skilltail/skilltail/collector/internal/state"
	"github.com/skilltail/skilltail/parser/agents"
	"github.com/skilltail/skilltail/schema"
)

// DefaultOutboxBytes holds about a million events.
const DefaultOutboxBytes = 256 << 20

// Config describes a collector. Only DataDir is required.
type Config struct {
	// Root is a folder to read as if it were /. Home is the home folder inside
	// it, by default the current user's.
	Root, Home string
	// DataDir holds the collector's identity and its state.
	DataDir string
	// PolicyFile is the organisation's policy.
	PolicyFile string
	// Since holds back sessions that started earlier.
	Since time.Time
	// Logger receives warnings about bad input and delivery. Nil discards them.
	Logger *slog.Logger
	// Options holds the rarer settings, and may be nil. It is a pointer so that
	// Configs can be compared.
	Options *Options
}

// Options holds a collector's rarer settings. Each may be left zero.
type Options struct {
	// Destination selects which of the data folder's two states is used.
	Destination Destination
	// ID is the name that the collector's credential was enrolled under. It needs
	// the Fleet destination, where the first run fixes it.
	// One that is ephemeral (see schema.IsEphemeral) sends sessions and nothing else.
	ID string
	// Key replaces the data folder's own key for hashes and the pseudonym. Give
	// collectors that share an ID the same one, so that a session that several of
	// them read counts once.
	Key []byte
	// Machine replaces the machine's pseudonym. Team labels its events.
	Machine, Team string
	// Version is the release that heartbeats name.
	Version string
	// Guards is asked for each heartbeat. With nil, the guard's state is unknown.
	Guards func() schema.Guards

	// Include and Exclude choose repositories by patterns, as the flags of
	// "skilltail collect" do. While there is one, or Allows, a session whose
	// repository can't be established is held back.
	Include, Exclude []string
	// Allows says whether a repository's sessions may be sent. Nil allows all.
	Allows func(name, root string) bool
	// Agents are your own, which are followed beside the built-in ones.
	Agents []agents.Own
	// HookLogs are logs of raw hook payloads, inside Root. They needn't exist yet.
	HookLogs []string
	// OutboxBytes is the size of the outbox at which reading pauses, by default
	// DefaultOutboxBytes.
	OutboxBytes int64
	// PollOnly turns off file notifications.
	PollOnly bool

	// Getenv replaces os.Getenv for the variables that move transcripts.
	Getenv func(name string) string
	// Now replaces the clock that judges evidence and numbers revisions.
	Now func() time.Time
	// Rest is called now and then when work is done. A process that is only a
	// collector gives its memory back there.
	Rest func()
}

// options returns a copy of the options, with the defaults filled in.
func (c Config) options() Options {
	var options Options
	if c.Options != nil {
		options = *c.Options
	}
	if options.OutboxBytes == 0 {
		options.OutboxBytes = DefaultOutboxBytes
	}
	return options
}

// Destination is where a collector sends its events. A data folder has a state
// for each, since a state records what its destination was sent.
type Destination int

const (
	// Local is a pipeline on this machine, as "skilltail up" runs. It is the default.
	Local Destination = iota
	// Fleet is an organisation's centre, to which "skilltail collect" sends. After
	// a burst, a collector for it gathers a busy agent's appends before sending.
	Fleet
)

func (d Destination) folder(dataDir string) state.Folder {
	return state.Folder{DataDir: dataDir, Fleet: d == Fleet}
}
