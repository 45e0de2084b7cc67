package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilltail/skilltail/schema"
)

// NATS is a JetStream server inside this process. It outlasts a full disk.
type NATS struct {
	dir string
	// admit sets where the server listens, and whom it lets in.
	admit  func(*server.Options) error
	logger *slog.Logger
	url    string
	// A later start keeps the first one's port, and its allowance, which NATS takes from the free space.
	port      int
	allowance int64
	// server belongs to reopenAfterFailures while that runs.
	server      *server.Server
	writeFailed chan struct{}
	cancel      context.CancelFunc
	reopening   sync.WaitGroup
}

// StartNATS starts a server that stores in dir, and syncs each message to disk
// before acknowledging it.
func StartNATS(dir string, logger *slog.Logger) (*NATS, error) {
	password := rand.Text()
	n, err := startNATS(dir, server.DEFAULT_GLOBAL_ACCOUNT, logger, func(options *server.Options) error {
		options.Host = loopback
		options.Port = server.RANDOM_PORT
		options.Username = userName
		options.Password = password
		return nil
	})
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "nats", User: url.UserPassword(userName, password), Host: net.JoinHostPort(loopback, strconv.Itoa(n.port))}
	n.url = address.String()
	return n, nil
}

func startNATS(dir, account string, logger *slog.Logger, admit func(*server.Options) error) (*NATS, error) {
	if err := adoptStreams(dir, account, logger); err != nil {
		return nil, fmt.Errorf("take over the queue in %s: %w", dir, err)
	}
	n := &NATS{dir: dir, admit: admit, logger: logger, writeFailed: make(chan struct{}, 1)}
	if err := n.start(); err != nil {
		return nil, err
	}
	// An account with no streams yet is loaded on first use, and has no JetStream meanwhile.
	if _, err := n.server.LookupAccount(account); err != nil {
		n.stop()
		return nil, fmt.Errorf("start NATS: load the account %s: %w; restore the keys folder from a backup", account, err)
	}
	n.port = n.server.Addr().(*net.TCPAddr).Port
	if config := n.server.JetStreamConfig(); config != nil {
		n.allowance = config.MaxStore
	}

	var ctx context.Context
	ctx, n.cancel = context.WithCancel(context.Background())
	n.reopening.Go(func() { n.reopenAfterFailures(ctx) })
	return n, nil
}

func (n *NATS) options() (*server.Options, error) {
	options := &server.Options{
		ServerName:        "skilltail",
		NoSigs:            true,
		JetStream:         true,
		JetStreamMaxStore: n.allowance,
		StoreDir:          n.dir,
		SyncAlways:        true,
		// Headers count towards the payload, and a dead letter has more of them.
		MaxPayload: 2 * schema.MaxEnvelopeBytes,
	}
	if err := n.admit(options); err != nil {
		return nil, err
	}
	options.Port = cmp.Or(n.port, options.Port)
	return options, nil
}

func (n *NATS) start() error {
	options, err := n.options()
	if err != nil {
		return fmt.Errorf("start NATS: %w", err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		return fmt.Errorf("start NATS: %w", err)
	}
	log := &natsLog{logger: n.logger, fatal: make(chan string, 1), writeFailed: n.writeFailed}
	s.SetLogger(log, false, false)
	n.server = s
	s.Start()
	select {
	case cause := <-log.fatal:
		n.stop()
		return fmt.Errorf("start NATS in %s: %s", n.dir, cause)
	default:
	}
	if !s.ReadyForConnections(startTimeout) {
		n.stop()
		return fmt.Errorf("start NATS in %s: not ready within %s", n.dir, startTimeout)
	}
	return nil
}

func (n *NATS) stop() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// URL returns the address by which this machine reaches the server. That of
// StartNATS includes its credentials.
func (n *NATS) URL() string { return n.url }

// Close stops the server and waits for it.
func (n *NATS) Close() {
	n.cancel()
	n.reopening.Wait()
	n.stop()
}

// natsLog passes on the server's errors. Its warnings are routine after an
// unclean stop, so they are logged at the debug level.
type natsLog struct {
	logger      *slog.Logger
	once        sync.Once
	fatal       chan string
	writeFailed chan<- struct{}
}

func (*natsLog) Noticef(string, ...any) {}
func (*natsLog) Debugf(string, ...any)  {}
func (*natsLog) Tracef(string, ...any)  {}

func (l *natsLog) Warnf(format string, v ...any) {
	l.logger.Debug("NATS warns", "warning", fmt.Sprintf(format, v...))
}

func (l *natsLog) Errorf(format string, v ...any) {
	message, cause := "NATS reports an error", fmt.Sprintf(format, v...)
	isFull := strings.Contains(cause, syscall.ENOSPC.Error())
	if isFull {
		message = "the disk is full; free some space, and skilltail will go on by itself. No event is lost"
	}
	// The server tells of a store that has given up only in its log.
	if isFull || strings.Contains(cause, "write error") || strings.Contains(cause, "will be DISABLED") {
		select {
		case l.writeFailed <- struct{}{}:
		default:
		}
	}
	l.logger.Error(message, "error", cause)
}

func (l *natsLog) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	l.once.Do(func() { l.fatal <- fmt.Sprintf(format, v...) })
}
