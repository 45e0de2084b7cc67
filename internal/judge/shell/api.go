// Package shell works out which files a shell command reads, runs and writes,
// without running any of it.
package shell

import (
	"io/fs"
	"strings"
)

// MaxCommandBytes is the size of the longest command that Analyze accepts.
const MaxCommandBytes = 1 << 20

// Dialect is the language that a command is written in.
type Dialect uint8

// The dialects. POSIX covers sh, bash and zsh.
const (
	POSIX Dialect = iota
	PowerShell
	Cmd
)

// FS is the disk as it is now, which may no longer hold what a command saw.
// Paths are in the form of package paths.
type FS interface {
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

// FileReader is an optional ability of an FS. With it, Settle resolves doubt
// by looking for a file's text in the output.
type FileReader interface {
	// ReadFile fails for a file of more than limit bytes.
	ReadFile(path string, limit int64) ([]byte, error)
}

// Env is where a command ran.
type Env struct {
	Cwd, Home string
	// RepoRoot answers `git rev-parse --show-toplevel` and `git show REV:path`.
	RepoRoot string
	FS       FS
	// OmitCommands leaves Analysis.Commands empty, which is quicker.
	OmitCommands bool
}

// Op is what a command does to a path.
type Op uint8

// The operations.
const (
	// Read shows the file's content to the model.
	Read Op = iota + 1
	// Search shows matching lines of a file, or of the files below a folder.
	// Settle turns it into reads.
	Search
	// Run executes the file.
	Run
	// Write creates or changes the file.
	Write
	// Delete removes the file or folder, or moves it away.
	Delete
)

// Access is one thing that a command would do. It is stored as JSON until the
// command's result arrives, so it holds paths and flags, and no other text of
// the command.
type Access struct {
	Op   Op     `json:"op"`
	Path string `json:"path"`
	// Cwd is the folder that names in the output are relative to.
	Cwd string `json:"cwd,omitempty"`

	// The other fields tell Settle where in the command the access stands.

	// Step is shared by the accesses of one simple command.
	Step int `json:"step,omitempty"`
	// Needs are paths whose absence stops the command before this access.
	Needs []string `json:"needs,omitempty"`
	// Tested are paths that a silent test must have found first.
	Tested []string `json:"tested,omitempty"`
	// Gated is set if some other command must have succeeded first.
	Gated bool `json:"gated,omitempty"`
	// Fallback is set if something must have failed first, such as one of Unless.
	Fallback bool     `json:"fallback,omitempty"`
	Unless   []string `json:"unless,omitempty"`
	// Decides is set if the whole command fails when this access does.
	Decides bool `json:"decides,omitempty"`
	// Final is set if, besides, nothing that can fail comes after it.
	Final bool `json:"final,omitempty"`
	// Alone is set if no other file's content can be in the output.
	Alone bool `json:"alone,omitempty"`
	// Quiet is set if its error messages are thrown away.
	Quiet bool `json:"quiet,omitempty"`
	// Filtered is set if the content passes a filter that may drop all of it.
	Filtered bool `json:"filtered,omitempty"`
	// Unnamed is set for a search that prints lines without their file's name.
	Unnamed bool `json:"unnamed,omitempty"`
	// Named is set for a search that is sure to print each hit as NAME:NUMBER:LINE,
	// which may be wrapped anywhere.
	Named bool `json:"named,omitempty"`
}

// Unexpanded reports whether the access shows files by a wildcard that matches
// nothing on the disk. Only the output can then tell which they were.
func (a Access) Unexpanded() bool {
	return (a.Op == Read || a.Op == Search) && strings.ContainsAny(a.Path, "*?")
}

// Analysis is what a command would do if all of it succeeded.
type Analysis struct {
	// Accesses are in the order that they would happen.
	Accesses []Access
	// Commands holds each simple command with its words expanded and joined by
	// spaces, for a policy's patterns. It must never be stored or logged.
	Commands []string
	// Partial is set where the command may do more than this: it couldn't be
	// followed to its end, or only running it would tell a program's name.
	Partial bool
}

// Output is how a command ended.
type Output struct {
	// Text is stdout and stderr as the model got them.
	Text string
	// Failed is set where the exit status is known not to be zero.
	Failed bool
	// IsNote, if set, tells the lines of Text that the agent added in its own words.
	IsNote func(line string) bool
}

// Outcome is an access that was attempted. Its Op is never Search.
type Outcome struct {
	Op     Op
	Path   string
	Failed bool
	// Found is set for a read that is a search's hit.
	Found bool
}
