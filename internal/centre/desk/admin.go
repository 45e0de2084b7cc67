package desk

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilltail/skilltail/internal/centre/access"
)

// Admin is an administrator's connection to the desk's state. It needs no desk
// to be running.
type Admin struct {
	*Registry
	centre access.Centre
	// Upgraded says that Connect had to bring the accounts up to date.
	Upgraded bool
}

// Connect reaches the centre, and upgrades accounts from the first release.
func Connect(ctx context.Context, centre access.Centre) (*Admin, error) {
	upgraded, err := centre.Upgrade(ctx)
	if err != nil {
		return nil, err
	}
	js, err := dial(centre)
	if err != nil {
		return nil, err
	}
	registry, err := openRegistry(ctx, js, 0)
	if err != nil {
		js.Conn().Close()
		return nil, err
	}
	return &Admin{Registry: registry, centre: centre, Upgraded: upgraded}, nil
}

func dial(centre access.Centre) (jetstream.JetStream, error) {
	conn, err := centre.Dial()
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
	}
	return js, err
}

// DeskAnswers reports whether a desk is running.
func (a *Admin) DeskAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	_, err := a.js.Conn().RequestWithContext(ctx, pingSubject, nil)
	return err == nil
}

// Close closes the connection.
func (a *Admin) Close() { a.js.Conn().Close() }
