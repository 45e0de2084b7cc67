package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/jsonl"
	"github.com/skilltail/skilltail/internal/base/paths"
)

const maxSettingsBytes = 16 << 20

// Host is the machine that agents ran on.
type Host struct {
	Disk disk.FS
	Home string
	// Getenv gives the agents' environment variables. Their paths lie on Disk.
	Getenv func(string) string
}

// NewHost returns the host that the --root and --home flags describe. Either
// may be empty, for this machine and this user.
func NewHost(root, home string) (Host, error) {
	host := Host{Getenv: os.Getenv}
	var err error
	if root != "" {
		if host.Disk, err = disk.Rooted(root); err != nil {
			return Host{}, fmt.Errorf("--root %s: %w; give the folder that stands for /", root, err)
		}
	}
	given := home != ""
	if !given {
		if home, err = os.UserHomeDir(); err != nil {
			return Host{}, fmt.Errorf("%w; pass --home PATH", err)
		}
	}
	if root == "" {
		if home, err = filepath.Abs(home); err != nil {
			return Host{}, err
		}
	}
	host.Home = paths.Resolve("/", home)
	if given && !host.Disk.IsDir(host.Home) {
		if root != "" {
			return Host{}, fmt.Errorf("--home %s: no such folder inside %s; give the home's path as seen from the root, such as /home/dev", home, root)
		}
		return Host{}, errors.New("--home " + home + ": no such folder; give the folder that holds .claude and the like")
	}
	return host, nil
}

// Dir returns the path in an environment variable, or else fallback below the
// home folder.
func (h Host) Dir(variable, fallback string) string {
	if value := h.Getenv(variable); value != "" {
		return paths.ResolveHome(h.Home, h.Home, value)
	}
	return paths.Join(h.Home, fallback)
}

// ReadSettings returns a settings file as plain text, and nothing if it can't
// be read: the agent would go on without it too.
func (h Host) ReadSettings(path string) []byte {
	data, _ := h.Disk.ReadFile(path, maxSettingsBytes)
	return disk.PlainText(data)
}

// ReadJSON returns a JSON settings file, which may hold comments. A missing or
// malformed one gives a value that doesn't exist.
func (h Host) ReadJSON(path string) jsonl.Value {
	return jsonl.Parse(jsonl.BlankComments(h.ReadSettings(path)))
}
