//go:build !linux && !darwin

package embedded

import (
	"errors"
	"io"
	"os/exec"
)

var errNoEngine = errors.New("the ClickHouse engine has no build for this system; " + useOwnServer)

func startOnTerminal(*exec.Cmd) (io.Closer, error) { return nil, errNoEngine }

// RunEngine refuses: the engine exists only for Linux and macOS.
func RunEngine([]string) error { return errNoEngine }
