package bus

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A link is a collector's connection. It remembers why the server turned it
// away, which the client tells only to callbacks, and it outlives the errors
// after which the client gives up.
type link struct {
	dial func() (jetstream.JetStream, error)

	mu     sync.Mutex
	js     jetstream.JetStream
	closed bool

	causeMu sync.Mutex
	cause   error
}

func newLink(urls string, logger *slog.Logger, options ...nats.Option) (*link, error) {
	l := &link{}
	forget := func(*nats.Conn) { l.note(nil) }
	options = slices.Concat([]nats.Option{
		nats.RetryOnFailedConnect(true),
		nats.CustomReconnectDelay(reconnectDelay),
		nats.ConnectHandler(forget),
		nats.ReconnectHandler(forget),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { l.note(err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if l.note(err) {
				logger.Error("NATS reports an error", "error", explain(err))
			}
		}),
	}, options)
	l.dial = func() (jetstream.JetStream, error) { return connect(urls, logger, options...) }
	var err error
	l.js, err = l.dial()
	return l, err
}

// reconnectDelay grows and varies, so that a fleet does not return all at once.
func reconnectDelay(attempts int) time.Duration {
	limit := time.Duration(min(max(attempts, 1), 60)) * 500 * time.Millisecond
	return limit/2 + rand.N(limit/2)
}

// note records why the link is down, and reports whether that is news. A
// refusal outranks one node's being unreachable.
func (l *link) note(err error) bool {
	err = explain(err)
	l.causeMu.Lock()
	defer l.causeMu.Unlock()
	if err != nil && l.cause != nil && (errors.Is(l.cause, ErrRefused) || l.cause.Error() == err.Error()) {
		return false
	}
	l.cause = err
	return true
}

func (l *link) lastCause() error {
	l.causeMu.Lock()
	defer l.causeMu.Unlock()
	return l.cause
}

// ready returns the connection, or says why there is none.
func (l *link) ready() (jetstream.JetStream, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.js.Conn().IsClosed() && !l.closed {
		js, err := l.dial()
		if err != nil {
			return nil, err
		}
		l.js = js
	}
	conn := l.js.Conn()
	if conn.IsConnected() {
		return l.js, nil
	}
	if cause := cmp.Or(l.lastCause(), explain(conn.LastError())); cause != nil {
		return nil, fmt.Errorf("not connected to NATS: %w", cause)
	}
	return nil, errors.New("not connected to NATS")
}

// blame returns the reason behind a request's failure. After a denial it drops
// the connection, since only a new one reads the credentials file again.
func (l *link) blame(js jetstream.JetStream, err error) error {
	switch cause := l.lastCause(); {
	case errors.Is(cause, nats.ErrPermissionViolation):
		js.Conn().Close()
		l.note(nil)
		return cause
	case errors.Is(cause, ErrRefused):
		return cause
	}
	return err
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.js.Conn().Close()
}
