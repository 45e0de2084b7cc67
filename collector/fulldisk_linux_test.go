package collector_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/testkit/pipetest"
	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

// The collector runs as a process of its own, whose files may not grow.
func TestFullDiskPausesReadingAndLosesNothing(t *testing.T) {
	if dir := os.Getenv("FULL_DISK_DATA"); dir != "" {
		c, err := collector.New(collector.Config{Root: os.Getenv("FULL_DISK_ROOT"), Home: testhome.Home, DataDir: dir})
		must(t, err)
		publisher, err := c.Connect(collector.NATS{URL: os.Getenv("FULL_DISK_NATS")})
		must(t, err)
		var limit unix.Rlimit
		must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
		limit.Cur = 40 << 10
		must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
		must(t, c.Run(t.Context(), publisher))
		return
	}
	p := pipetest.New(t)
	l := newLaptop(t, p)
	for i := range 30 {
		deploySession(l, fmt.Sprint("s", i))
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "FULL_DISK_DATA="+l.Config.DataDir, "FULL_DISK_ROOT="+l.Root, "FULL_DISK_NATS="+p.NATS)
	child.Stderr = t.Output()
	must(t, child.Start())
	t.Cleanup(func() { _ = child.Wait() }) // the context has killed it
	awaitStatus(t, l, "a full disk", func(s collector.Status) bool { return strings.Contains(s.Paused, syscall.EFBIG.Error()) })

	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	must(t, unix.Prlimit(child.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
	l.AwaitScan()
}
