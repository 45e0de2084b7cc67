package access_test

import (
	"errors"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/embedded"
)

// pinnedDialer reaches one address, whichever is asked for.
type pinnedDialer string

func (d pinnedDialer) Dial(network, _ string) (net.Conn, error) { return net.Dial(network, string(d)) }

func TestNoCredentialLeavesLoopbackWithoutTLS(t *testing.T) {
	plain, err := embedded.StartNATS(t.TempDir(), quiet)
	check(t, err)
	t.Cleanup(plain.Close)
	login, address, _ := strings.Cut(plain.URL(), "@")

	keys := t.TempDir()
	check(t, access.Keys(keys).Init())
	withFile, err := bus.Security{CredsFile: filepath.Join(keys, access.IngestCreds)}.Options()
	check(t, err)
	for url, options := range map[string][]nats.Option{"nats://nats.invalid": withFile, login + "@nats.invalid": nil} {
		_, err := bus.Dial(url, quiet, append(options, nats.SkipHostLookup(), nats.SetCustomDialer(pinnedDialer(address)))...)
		if !errors.Is(err, nats.ErrSecureConnWanted) || strings.Contains(err.Error(), login) {
			t.Errorf("got %v, want a demand for TLS", err)
		}
	}
	conn, err := bus.Dial(plain.URL(), quiet)
	check(t, err)
	conn.Close()
}
