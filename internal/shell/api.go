// Package shell works out which files a shell command reads, runs and writes,
// without running any of it.
package shell

import "io/fs"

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

// Env is where a command ran.
type Env struct {
	Cwd, Home string
	// RepoRoot answers `git rev-parse --show-toplevel` and `git show REV:path`.
	RepoRoot string
	FS       FS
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
	// Cwd is the folder that names in a search's output are relative to.
	Cwd string `json:"cwd,omitempty"`
}

// Analysis is what a command would do if all of it succeeded.
type Analysis struct {
	// Accesses are in the order that they would happen.
	Accesses []Access
	// Commands holds each simple command with its words expanded and joined by
	// spaces, for a policy's patterns. It must never be stored or logged.
	Commands []string
}

// Output is how a command ended.
type Output struct {
	// Text is stdout and stderr as the model got them.
	Text string
	// Failed is set where the exit status is known not to be zero.
	Failed bool
}

// Outcome is an access that was attempted. Its Op is never Search.
type Outcome struct {
	Op     Op
	Path   string
	Failed bool
}
