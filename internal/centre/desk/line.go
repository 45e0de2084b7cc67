package desk

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/bus/invite"
)

// maxInLine bounds the line. A machine that finds it full asks again.
const maxInLine = 10_000

// line holds the machines that wait to join, each once. A repeated request takes
// the place of the one before, or a slow desk would spend its time on requests
// whose senders have stopped listening.
type line struct {
	order chan place

	mu     sync.Mutex
	latest map[place]*nats.Msg
}

type place struct{ subject, id, key string }

func newLine() *line {
	return &line{order: make(chan place, maxInLine), latest: map[place]*nats.Msg{}}
}

func (l *line) add(message *nats.Msg) {
	var request invite.Request
	_ = json.Unmarshal(message.Data, &request) // the desk reports it in its turn
	at := place{message.Subject, request.ID, request.Key}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest[at] == nil {
		if len(l.latest) == maxInLine {
			return
		}
		l.order <- at
	}
	l.latest[at] = message
}

// next waits for a request. It returns nil once ctx has ended.
func (l *line) next(ctx context.Context) *nats.Msg {
	select {
	case <-ctx.Done():
		return nil
	case at := <-l.order:
		l.mu.Lock()
		defer l.mu.Unlock()
		message := l.latest[at]
		delete(l.latest, at)
		return message
	}
}
