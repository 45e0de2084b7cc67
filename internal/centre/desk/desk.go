// Package desk answers laptops' requests at the centre, and keeps the tokens and
// the machines that they admitted. Its state is in JetStream, so any number of
// desks may run, and any may be killed at any time.
package desk

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/bus"
)

const (
	queueGroup = "desk"
	// pingSubject is not exported to the collectors' account.
	pingSubject = "skilltail.v1.desk.ping"
	// storeWait bounds the work on one request.
	storeWait = 5 * time.Second
	openPause = time.Second
	// maxWaiting bounds each subject's queue. Those who are dropped ask again,
	// while a longer queue would hold only requests whose askers have given up.
	maxWaiting = 1000
)

// Config says where a desk works.
type Config struct {
	URLs string
	// Options hold the ingesters' credential.
	Options []nats.Option
	// Replicas is how many nodes hold its state. Zero leaves that as it is, at
	// first three on a cluster.
	Replicas int
	Logger   *slog.Logger
	// HostID is a collector that sends with the ingesters' credential, as that of
	// "up" does. No machine may join as it.
	HostID string
	// Opened, if set, is called once the desk answers.
	Opened func()
}

type desk struct {
	*Registry
	logger *slog.Logger
	hostID string
}

// A handler returns the answer to a request, or nil for none. The asker is the
// subject's last part, which its credential pins.
type handler func(ctx context.Context, asker string, request []byte) []byte

// handlers lists the requests that are answered as they come. Joins wait in a line.
func (d *desk) handlers() map[string]handler {
	return map[string]handler{
		bus.AllPolicySubjects: d.newPolicyCounter().answer,
		pingSubject:           func(context.Context, string, []byte) []byte { return []byte("open") },
	}
}

// Run answers until ctx ends. It waits for NATS, and logs why.
func Run(ctx context.Context, config Config) {
	var reported string
	for {
		err := serve(ctx, config)
		if ctx.Err() != nil {
			return
		}
		if err.Error() != reported {
			reported = err.Error()
			config.Logger.Warn("the desk is closed, so no machine can join or get its policy; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(openPause):
		}
	}
}

// serve answers until ctx or the connection ends, and says which.
func serve(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	options := append([]nats.Option{
		nats.Name("skilltail desk"),
		nats.ClosedHandler(func(*nats.Conn) { cancel(nats.ErrConnectionClosed) }),
	}, config.Options...)
	conn, err := bus.Dial(config.URLs, config.Logger, options...)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	registry, err := openRegistry(ctx, js, config.Replicas)
	if err != nil {
		return err
	}
	d := &desk{Registry: registry, logger: config.Logger, hostID: config.HostID}
	for subject, handle := range d.handlers() {
		queue, err := conn.QueueSubscribe(subject, queueGroup, func(m *nats.Msg) { d.answer(ctx, m, handle) })
		if err != nil {
			return err
		}
		if err := queue.SetPendingLimits(maxWaiting, nats.DefaultSubPendingBytesLimit); err != nil {
			return err
		}
	}
	joining := newLine()
	if _, err := conn.QueueSubscribe(bus.AllJoinSubjects, queueGroup, joining.add); err != nil {
		return err
	}
	if err := conn.Flush(); err != nil {
		return err
	}
	if config.Opened != nil {
		config.Opened()
	}
	for request := joining.next(ctx); ctx.Err() == nil; request = joining.next(ctx) {
		d.answer(ctx, request, d.answerJoin)
	}
	return context.Cause(ctx)
}

func (d *desk) answer(ctx context.Context, request *nats.Msg, handle handler) {
	ctx, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	asker := request.Subject[strings.LastIndexByte(request.Subject, '.')+1:]
	if answer := handle(ctx, asker, request.Data); answer != nil {
		_ = request.Respond(answer) // whoever hears nothing asks again
	}
}
