package embedded

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"syscall"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilltail/skilltail/schema"
)

// NATS is a JetStream server inside this process. It outlasts a full disk.
type NATS struct {
	options *server.Options
	logger  *slog.Logger
	url     string
	// server belongs to reopenAfterFailures while that runs.
	server      *server.Server
	writeFailed chan struct{}
	cancel      context.CancelFunc
	reopening   sync.WaitGroup
}

// StartNATS starts a server that stores in dir, and syncs each message to disk
// before acknowledging it.
func StartNATS(dir string, logger *slog.Logger) (*NATS, error) {
	n := &NATS{logger: logger, writeFailed: make(chan struct{}, 1), options: &server.Options{
		ServerName: "skilltail",
		Host:       loopback,
		Port:       server.RANDOM_PORT,
		Username:   userName,
		Password:   rand.Text(),
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
		// Headers count towards the payload, and a dead letter has more of them.
		MaxPayload: 2 * schema.MaxEnvelopeBytes,
	}}
	if err := n.start(); err != nil {
		return nil, err
	}

	// A later start keeps the address, and the allowance, which NATS takes from the free space.
	listening := n.server.Addr().(*net.TCPAddr)
	n.options.Port = listening.Port
	if config := n.server.JetStreamConfig(); config != nil {
		n.options.JetStreamMaxStore = config.MaxStore
	}
	address := url.URL{Scheme: "nats", User: url.UserPassword(userName, n.options.Password), Host: listening.String()}
	n.url = address.String()

	var ctx context.Context
	ctx, n.cancel = context.WithCancel(context.Background())
	n.reopening.Go(func() { n.reopenAfterFailures(ctx) })
	return n, nil
}

func (n *NATS) start() error {
	s, err := server.NewServer(n.options.Clone())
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
		return fmt.Errorf("start NATS in %s: %s", n.options.StoreDir, cause)
	default:
	}
	if !s.ReadyForConnections(startTimeout) {
		n.stop()
		return fmt.Errorf("start NATS in %s: not ready within %s", n.options.StoreDir, startTimeout)
	}
	return nil
}

func (n *NATS) stop() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// URL returns the server's address with its credentials.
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
