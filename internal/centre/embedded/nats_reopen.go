package embedded

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

const (
	// roomBytes is what must fit on the disk for a restart to be worth it: a few envelopes.
	roomBytes    = 4 << 20
	roomInterval = time.Second
)

// reopenAfterFailures starts the server again after each failed write, once the
// disk has room, until ctx ends. A stream that has failed to write refuses all
// else until it is opened again. Clients reconnect by themselves.
func (n *NATS) reopenAfterFailures(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.writeFailed:
		}
		for reopened := false; !reopened; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(roomInterval):
			}
			reopened = hasRoom(n.dir) && n.reopen()
		}
	}
}

func (n *NATS) reopen() bool {
	n.stop()
	select {
	case <-n.writeFailed: // it was the stopped server's
	default:
	}
	if err := n.start(); err != nil {
		n.logger.Error("NATS can't start again yet; events wait, and none is lost", "error", err)
		return false
	}
	n.logger.Info("the disk has room again, and NATS has resumed")
	return true
}

// hasRoom tries a write, since free space says nothing of quotas.
func hasRoom(dir string) bool {
	probe := filepath.Join(dir, "room")
	defer os.Remove(probe)
	return os.WriteFile(probe, make([]byte, roomBytes), 0o600) == nil
}
