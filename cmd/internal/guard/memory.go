package guard

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// memoryLasts is how long after its last note a session is remembered.
const memoryLasts = 30 * 24 * time.Hour

// memory is the file in which one session's hooks leave notes for later ones.
// Each note is one appended line, so parallel hooks need no lock.
type memory string

type note struct {
	// StartDir is where the session started. Payloads give only where it is now.
	StartDir string `json:"start_dir,omitempty"`
	// Unlocked names the rivals that the user asked to change.
	Unlocked []string `json:"unlocked,omitempty"`
}

func memoryOf(dataDir, agentName, session string) memory {
	if dataDir == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(agentName + "\x00" + session))
	return memory(filepath.Join(dataDir, "hook-sessions", hex.EncodeToString(sum[:16])))
}

// recall returns all the notes as one. The guard works without them, so what
// can't be read is left out.
func (m memory) recall() (all note) {
	data, _ := os.ReadFile(string(m))
	for line := range bytes.Lines(data) {
		var n note
		if json.Unmarshal(line, &n) != nil {
			continue
		}
		if all.StartDir == "" {
			all.StartDir = n.StartDir
		}
		all.Unlocked = append(all.Unlocked, n.Unlocked...)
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
