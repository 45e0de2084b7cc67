//go:build linux || darwin

package embedded

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/ebitengine/purego"
	"github.com/gofrs/flock"
)

// lifelineDescriptor is the child's first extra file: a pipe whose other end the parent holds.
const lifelineDescriptor = 3

// startOnTerminal starts cmd with a pseudo-terminal as its input. Without one,
// a wrong password or a stray byte on the port aborts the engine. The session
// is new, so that Ctrl-C reaches only the parent, which stops things in order.
func startOnTerminal(cmd *exec.Cmd) (io.Closer, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	defer theirs.Close()
	cmd.Stdin = theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return ours, nil
}

// RunEngine is the child process's whole job: it turns this process into
// ClickHouse, and returns when the parent closes its terminal or dies.
func RunEngine(args []string) error {
	if len(args) < 2 {
		return errors.New(`only "skilltail up" runs this command`)
	}
	go exitWhenOrphaned(os.NewFile(lifelineDescriptor, "lifeline"))

	// After a parent was killed, its engine may still be shutting down in this
	// folder. The lock is held until the process ends.
	lock := flock.New("engine.lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer runtime.KeepAlive(lock)

	library, err := purego.Dlopen(args[0], purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("load the engine: %w; delete the file to fetch it again, or %s", err, useOwnServer)
	}
	entry, err := purego.Dlsym(library, "chdb_query_cmdline")
	if err != nil {
		return fmt.Errorf("%s is not %s %s: %w", args[0], libraryFile, libraryVersion, err)
	}
	var clickhouseLocal func(argc int32, argv **byte) uintptr
	purego.RegisterFunc(&clickhouseLocal, entry)

	words := append([]string{"clickhouse"}, args[1:]...)
	argv := make([]*byte, len(words)+1)
	for i, word := range words {
		if argv[i], err = syscall.BytePtrFromString(word); err != nil {
			return err
		}
	}
	clickhouseLocal(int32(len(words)), &argv[0])
	runtime.KeepAlive(argv)
	return nil
}

// exitWhenOrphaned does what a killed parent no longer can: it ends an engine
// that is slow to stop.
func exitWhenOrphaned(lifeline io.Reader) {
	_, _ = io.Copy(io.Discard, lifeline) // nothing is written, so it returns when the parent's end is closed
	time.Sleep(stopTimeout)
	os.Exit(1)
}
