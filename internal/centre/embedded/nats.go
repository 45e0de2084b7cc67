package embedded

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"syscall"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilltail/skilltail/schema"
)

// NATS is a JetStream server inside this process.
type NATS struct {
	server   *server.Server
	password string
}

// StartNATS starts a server that stores in dir, and syncs each message to disk
// before acknowledging it.
func StartNATS(dir string, logger *slog.Logger) (*NATS, error) {
	password := rand.Text()
	s, err := server.NewServer(&server.Options{
		ServerName: "skilltail",
		Host:       loopback,
		Port:       server.RANDOM_PORT,
		Username:   userName,
		Password:   password,
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
		// Headers count towards the payload, and a dead letter has more of them.
		MaxPayload: 2 * schema.MaxEnvelopeBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	log := &natsLog{logger: logger, fatal: make(chan string, 1)}
	s.SetLogger(log, false, false)
	s.Start()
	n := &NATS{server: s, password: password}
	select {
	case cause := <-log.fatal:
		n.Close()
		return nil, fmt.Errorf("start NATS in %s: %s", dir, cause)
	default:
	}
	if !s.ReadyForConnections(startTimeout) {
		n.Close()
		return nil, fmt.Errorf("start NATS in %s: not ready within %s", dir, startTimeout)
	}
	return n, nil
}

// URL returns the server's address with its credentials.
func (n *NATS) URL() string {
	address := url.URL{Scheme: "nats", User: url.UserPassword(userName, n.password), Host: n.server.Addr().String()}
	return address.String()
}

// Close stops the server and waits for it.
func (n *NATS) Close() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// natsLog passes on the server's errors. Its warnings are routine after an
// unclean stop, so they are logged at the debug level.
type natsLog struct {
	logger *slog.Logger
	once   sync.Once
	fatal  chan string
}

func (*natsLog) Noticef(string, ...any) {}
func (*natsLog) Debugf(string, ...any)  {}
func (*natsLog) Tracef(string, ...any)  {}

func (l *natsLog) Warnf(format string, v ...any) {
	l.logger.Debug("NATS warns", "warning", fmt.Sprintf(format, v...))
}

func (l *natsLog) Errorf(format string, v ...any) {
	message, cause := "NATS reports an error", fmt.Sprintf(format, v...)
	// After a failed write, a stream refuses all others until it is opened again.
	if strings.Contains(cause, syscall.ENOSPC.Error()) {
		message = "the disk is full; free some space, then restart skilltail. No event is lost"
	}
	l.logger.Error(message, "error", cause)
}

func (l *natsLog) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	l.once.Do(func() { l.fatal <- fmt.Sprintf(format, v...) })
}
