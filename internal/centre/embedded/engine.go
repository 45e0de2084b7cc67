// Package embedded runs the real servers on one machine: NATS in this process,
// and ClickHouse as a child process. Both listen on loopback, with random
// credentials, unless NATS is opened to a fleet.
package embedded

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/cenkalti/backoff/v5"
)

// EngineCommand is the first argument with which this program starts itself as
// the engine. The program must pass the remaining ones to RunEngine.
const EngineCommand = "engine"

const (
	loopback = "127.0.0.1"
	userName = "skilltail"

	startTimeout = 2 * time.Minute
	// stopTimeout is how long a stopping engine may take. Killing it then loses
	// nothing, because every insert is synced before it is acknowledged.
	stopTimeout = 10 * time.Second
)

var errPortTaken = errors.New("another program has taken its port")

// EngineConfig says how to run ClickHouse.
type EngineConfig struct {
	// Dir holds the engine's tables, configuration and log.
	Dir string
	// Library is the path that the function Library returns.
	Library string
	// Address is the loopback address to listen on; by default a free one.
	Address string
	Logger  *slog.Logger
}

// Engine is a ClickHouse server in a child process. If the process dies, it is
// started again with the same address and password. It never outlives this
// process by more than a few seconds.
type Engine struct {
	config   EngineConfig
	address  string
	password string
	latest   atomic.Pointer[os.Process]
	stop     context.CancelFunc
	stopped  chan struct{}
}

// StartEngine returns once the engine accepts logins. ctx bounds only the
// start: the engine runs until Close.
func StartEngine(ctx context.Context, config EngineConfig) (*Engine, error) {
	var err error
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, err
	}
	e := &Engine{config: config, password: rand.Text(), stopped: make(chan struct{})}
	var running *process
	for range 3 {
		if e.address = config.Address; e.address == "" {
			if e.address, err = FreeAddress(); err != nil {
				return nil, err
			}
		}
		if running, err = e.launch(ctx); !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	ctx, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	go e.supervise(ctx, running)
	return e, nil
}

// DSN returns the address and credentials for one database. It is a secret:
// whoever may run SQL may also read this user's files.
func (e *Engine) DSN(database string) string {
	dsn := url.URL{Scheme: "clickhouse", User: url.UserPassword(userName, e.password), Host: e.address, Path: "/" + database}
	return dsn.String()
}

// Process returns the engine's latest process. If it is killed, another is
// started.
func (e *Engine) Process() *os.Process { return e.latest.Load() }

// Close stops the engine and waits for it.
func (e *Engine) Close() {
	e.stop()
	<-e.stopped
}

func (e *Engine) supervise(ctx context.Context, running *process) {
	defer close(e.stopped)
	for {
		select {
		case <-ctx.Done():
			running.stop()
			return
		case <-running.exited:
			running.stop()
		}
		if ctx.Err() != nil {
			return
		}
		e.config.Logger.Warn("ClickHouse stopped; starting it again", "status", running.cmd.ProcessState.String(), "log", e.logPath()+".old")
		var err error
		running, err = e.relaunch(ctx)
		if err != nil {
			return
		}
		e.config.Logger.Info("ClickHouse is running again", "pid", e.Process().Pid)
	}
}

// relaunch fails only when ctx ends.
func (e *Engine) relaunch(ctx context.Context) (*process, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 400 * time.Millisecond, Multiplier: 4, MaxInterval: 30 * time.Second}
	logFailure := func(err error, _ time.Duration) {
		e.config.Logger.Error("ClickHouse did not start; trying again", "error", err)
	}
	return backoff.Retry(ctx, func() (*process, error) { return e.launch(ctx) },
		backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(logFailure))
}

func (e *Engine) logPath() string { return filepath.Join(e.config.Dir, "engine.log") }

func (e *Engine) launch(ctx context.Context) (*process, error) {
	args, err := e.configure()
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Output goes to a file, not a pipe, so that an orphaned engine can still
	// write while it shuts down.
	_ = os.Rename(e.logPath(), e.logPath()+".old") // a first start has no log
	log, err := os.OpenFile(e.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(self, append([]string{EngineCommand, e.config.Library}, args...)...)
	cmd.Dir = e.config.Dir
	// Nothing is inherited: the engine would obey CLICKHOUSE_ variables, and
	// configuration in the user's home. GOMAXPROCS limits only the child's Go side, which idles.
	cmd.Env = []string{"HOME=" + e.config.Dir, "TERM=dumb", "TZ=UTC", "GOMAXPROCS=1"}
	cmd.Stdout, cmd.Stderr = log, log
	theirs, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	terminal, err := startOnTerminal(cmd)
	if err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	running := &process{cmd: cmd, terminal: terminal, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState has the status
		lifeline.Close()
		close(running.exited)
	}()
	e.latest.Store(cmd.Process)
	if err := e.awaitLogin(ctx, running); err != nil {
		running.stop()
		return nil, err
	}
	return running, nil
}

// awaitLogin is the only sound test of a start: a failed engine exits with
// status 0, and one whose port is taken stays alive.
func (e *Engine) awaitLogin(ctx context.Context, running *process) error {
	conn, err := clickhouse.Open(&clickhouse.Options{
		Addr:        []string{e.address},
		Auth:        clickhouse.Auth{Database: "system", Username: userName, Password: e.password},
		DialTimeout: 2 * time.Second,
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	timeout := time.After(startTimeout)
	for conn.Ping(ctx) != nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-running.exited:
			return fmt.Errorf("the engine ended (%s); %s says:\n%s", running.cmd.ProcessState, e.logPath(), lastLines(e.readLog()))
		case <-timeout:
			return fmt.Errorf("the engine accepted no login within %s; %s says:\n%s", startTimeout, e.logPath(), lastLines(e.readLog()))
		case <-time.After(20 * time.Millisecond):
		}
		if bytes.Contains(e.readLog(), []byte("Address already in use")) {
			return fmt.Errorf("%w, %s", errPortTaken, e.address)
		}
	}
	return nil
}

func (e *Engine) readLog() []byte {
	log, _ := os.ReadFile(e.logPath()) // only ever adds detail to another error
	return log
}

type process struct {
	cmd      *exec.Cmd
	terminal io.Closer
	exited   chan struct{}
}

func (p *process) stop() {
	_ = p.terminal.Close() // the engine takes this as the order to stop
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill() // fails only if it has just ended
		<-p.exited
	}
}

// FreeAddress returns a loopback address on which nothing listens just now.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func lastLines(output []byte) []byte {
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	return bytes.Join(lines[max(0, len(lines)-8):], []byte("\n"))
}
