package up

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
)

const (
	keysFolder       = "keys"
	natsFolder       = "nats"
	clickHouseFolder = "clickhouse"

	lockFile    = "up.lock"
	runningFile = "up.json"
	lockPoll    = 25 * time.Millisecond
)

// ErrNotRunning says that no pipeline runs on a data folder.
var ErrNotRunning = errors.New(`"skilltail up" is not running`)

// Running tells other commands about a pipeline. It holds a password, so its
// file is for the owner only.
type Running struct {
	PID        int    `json:"pid"`
	URL        string `json:"url"`
	ClickHouse string `json:"clickhouse"`
	// Fleet is set if the pipeline serves other machines.
	Fleet bool `json:"fleet,omitempty"`
}

// Claim is the sole right to a data folder and to an address. The system takes
// both back from a killed process.
type Claim struct {
	dir      string
	lock     *flock.Flock
	listener net.Listener
}

// NewClaim creates the folder, locks it and listens. It is quick, so call it
// before any slow work.
func NewClaim(ctx context.Context, dir, listen string) (*Claim, error) {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; write HOST:PORT, such as 127.0.0.1:7480", err)
	}
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("create the data folder: %w; pass another with --data DIR", err)
	}
	c := &Claim{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	if err := c.acquire(ctx); err != nil {
		return nil, err
	}
	if c.listener, err = net.ListenTCP("tcp", address); err != nil {
		_ = c.lock.Close() // the first error says more
		return nil, fmt.Errorf("%w; stop what uses the port, or pass another with --listen, such as 127.0.0.1:0 for any free one", err)
	}
	return c, nil
}

// makePrivate leaves alone the mode of a folder that already holds something,
// since it may be shared. What we keep in it is private in any case.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err == nil && len(entries) == 0 {
		_ = os.Chmod(dir, 0o700) // a mounted volume may not be ours to change
	}
	return err
}

func (c *Claim) acquire(ctx context.Context) error {
	// Find holds the lock for an instant, and so does a process just killed.
	brief, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if _, err := c.lock.TryLockContext(brief, lockPoll); errors.Is(err, context.DeadlineExceeded) {
		other := ""
		if running, err := readRunning(c.dir); err == nil {
			other = fmt.Sprintf(" (process %d, at %s)", running.PID, running.URL)
		}
		return fmt.Errorf(`another skilltail is already running on %s%s; use that one, stop it, or pass another --data DIR`, c.dir, other)
	} else if err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	c.withdraw()
	return nil
}

// Address returns the HOST:PORT that the claim listens on.
func (c *Claim) Address() string { return c.listener.Addr().String() }

// URL returns the page's address.
func (c *Claim) URL() string {
	host, port, _ := net.SplitHostPort(c.Address()) // a listener's address is well formed
	if net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname() // localhost will do without it
		host = cmp.Or(name, "localhost")
	}
	return "http://" + net.JoinHostPort(host, port) + "/"
}

// Release gives up the folder and the address.
func (c *Claim) Release() {
	_ = c.listener.Close() // Run may have closed it
	_ = c.lock.Close()     // closing the file unlocks it in any case
}

func (c *Claim) announce(config Config) error {
	data, err := json.Marshal(Running{PID: os.Getpid(), URL: c.URL(), ClickHouse: config.ClickHouse, Fleet: config.Fleet != nil})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(c.dir, runningFile), data, 0o600)
}

func (c *Claim) withdraw() {
	_ = os.Remove(filepath.Join(c.dir, runningFile)) // without the lock, it means nothing
}

// Find returns the pipeline that runs on dir, or ErrNotRunning. It waits for
// one that is still starting.
func Find(ctx context.Context, dir string) (*Running, error) {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		probe := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
		free, err := probe.TryRLock()
		_ = probe.Close() // closing the file unlocks it in any case
		if free || errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w on %s", ErrNotRunning, dir)
		} else if err != nil {
			return nil, err
		}
		if running, err := readRunning(dir); !errors.Is(err, fs.ErrNotExist) {
			return running, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
	return nil, fmt.Errorf(`"skilltail up" is still starting on %s; try again when it has printed its address`, dir)
}

func readRunning(dir string) (*Running, error) {
	path := filepath.Join(dir, runningFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var running Running
	if err := json.Unmarshal(data, &running); err != nil {
		return nil, fmt.Errorf(`%s is damaged; restart "skilltail up"`, path)
	}
	return &running, nil
}
