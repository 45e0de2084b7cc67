package testhome

import (
	"time"

	"github.com/skilltail/skilltail/internal/sample"
)

// Object is a JSON object in a fixture.
type Object = sample.Object

// Claude writes the text of a Claude Code transcript.
type Claude = sample.Claude

// JSONLine encodes a record, with its newline.
func JSONLine(record any) string { return sample.JSON(record) + "\n" }

// NewClaude starts a session in Repo, a day after Installed.
func NewClaude(id string) *Claude {
	tape := sample.Tape{ID: id, Home: Home, Cwd: Repo, Branch: "main", Model: "test-model", Now: Installed.Add(24 * time.Hour)}
	return &Claude{Tape: &tape, Usage: func(int) (input, cached, output int) { return 10, 90, 5 }}
}
