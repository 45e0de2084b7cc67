package guard

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skilltail/skilltail/internal/judge/session"
)

// memoryLasts is how long after its last note a session is remembered.
const memoryLasts = 30 * 24 * time.Hour

// memory is the file in which one session's hooks leave notes for later ones.
// Each note is one appended line, so parallel hooks need no lock.
type memory string

type note struct {
	// StartDir is where the session started. Payloads give only where it is now.
	StartDir string `json:"start_dir,omitempty"`
	// Unlocked names the skills that the user asked to change or compare.
	Unlocked []string `json:"unlocked,omitempty"`
	// Allowed holds the handles of the rivals that the user allowed.
	Allowed []string `json:"allowed,omitempty"`
	// Met holds the rivals that the guard stepped in on.
	Met []session.Rival `json:"met,omitempty"`
	// Scheduled holds the digests of the prompts that the model scheduled.
	Scheduled []string `json:"scheduled,omitempty"`
	// Turn adds to the current turn or, with NewTurn, replaces it.
	Turn    turn `json:"turn,omitzero"`
	NewTurn bool `json:"new_turn,omitempty"`
}

// turn is what holds until the user's next prompt.
type turn struct {
	Runs []session.Run `json:"runs,omitempty"`
	// Edited names the skills that this turn's prompt asked to change or compare.
	Edited []string `json:"edited,omitempty"`
}

// fold adds a later note.
func (n *note) fold(later note) {
	n.StartDir = cmp.Or(n.StartDir, later.StartDir)
	n.Unlocked = append(n.Unlocked, later.Unlocked...)
	n.Allowed = append(n.Allowed, later.Allowed...)
	n.Met = append(n.Met, later.Met...)
	n.Scheduled = append(n.Scheduled, later.Scheduled...)
	if later.NewTurn {
		n.NewTurn = true
		n.Turn = later.Turn
	} else {
		n.Turn.Runs = append(n.Turn.Runs, later.Turn.Runs...)
	}
}

// digest stands for a text in this session alone, whatever its spacing.
func (m memory) digest(text string) string {
	sum := sha256.Sum256([]byte(filepath.Base(string(m)) + "\x00" + strings.Join(strings.Fields(text), " ")))
	return hex.EncodeToString(sum[:8])
}

func memoryOf(dataDir, agentName, sessionID string) memory {
	if dataDir == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(agentName + "\x00" + sessionID))
	return memory(filepath.Join(dataDir, "hook-sessions", hex.EncodeToString(sum[:16])))
}

// recall returns all the notes as one. The guard works without them, so what
// can't be read is left out.
func (m memory) recall() (all note) {
	data, _ := os.ReadFile(string(m))
	for line := range bytes.Lines(data) {
		var n note
		if json.Unmarshal(line, &n) == nil {
			all.fold(n)
		}
	}
	return all
}

func (m memory) add(n note) error {
	if m == "" {
		return errNoDataDir
	}
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(m), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(n), file.Close())
}

// forgetOld removes the files of sessions long past. The next session tries again
// for any that stay.
func (m memory) forgetOld(now time.Time) {
	if m == "" {
		return
	}
	dir := filepath.Dir(string(m))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && now.Sub(info.ModTime()) > memoryLasts {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
