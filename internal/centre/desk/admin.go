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
	conn, err := centre.Dial()
	if err != nil {
		return nil, err
	}
	a := &Admin{centre: centre, Upgraded: upgraded}
	js, err := jetstream.New(conn)
	if err == nil {
		a.Registry, err = openRegistry(ctx, js, 0)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return a, nil
}

// Close closes the connection.
func (a *Admin) Close() { a.js.Conn().Close() }
