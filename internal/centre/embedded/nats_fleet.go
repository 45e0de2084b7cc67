package embedded

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	// AccountsFolder is where a fleet's server keeps the accounts, with their revocations.
	AccountsFolder = "accounts"
	// handshakeSeconds allows for laptops on slow links, or all waking at once.
	handshakeSeconds = 10
)

// Fleet opens a NATS server to other machines.
type Fleet struct {
	Listen netip.AddrPort
	TLS    *tls.Config
	// AccountsFile is the configuration that names the operator and preloads the
	// accounts. It is read again whenever the server restarts.
	AccountsFile string
	// Account is the public key of the account that owns the streams.
	Account string
}

// StartFleetNATS is StartNATS for a server that admits the fleet's credentials,
// over TLS. Either may follow the other on one dir, and takes over its streams.
func StartFleetNATS(dir string, fleet Fleet, logger *slog.Logger) (*NATS, error) {
	n, err := startNATS(dir, fleet.Account, logger, func(options *server.Options) error { return fleet.configure(options, dir) })
	if err != nil {
		return nil, err
	}
	reachable := netip.AddrPortFrom(fleet.Listen.Addr(), uint16(n.port))
	if reachable.Addr().IsUnspecified() {
		reachable = netip.AddrPortFrom(netip.MustParseAddr(loopback), reachable.Port())
	}
	n.url = "tls://" + reachable.String()
	return n, nil
}

func (f Fleet) configure(options *server.Options, dir string) error {
	if err := options.ProcessConfigFile(f.AccountsFile); err != nil {
		return fmt.Errorf("read %s: %w; restore it from a backup", f.AccountsFile, err)
	}
	// A server closes its resolver, so each needs a new one.
	resolver, err := server.NewDirAccResolver(filepath.Join(dir, AccountsFolder), 0, time.Minute, server.NoDelete)
	if err != nil {
		return err
	}
	options.AccountResolver = resolver
	options.Host = f.Listen.Addr().String()
	options.Port = int(f.Listen.Port())
	if options.Port == 0 {
		options.Port = server.RANDOM_PORT
	}
	options.TLSConfig = f.TLS
	options.TLSTimeout = handshakeSeconds
	options.AuthTimeout = handshakeSeconds
	return nil
}

// adoptStreams gives an account the streams that another one left in dir. NATS
// keeps each account's in a folder of its name, and nothing inside names the
// account. So one rename moves them all, and a crash can't leave half.
func adoptStreams(dir, account string, logger *slog.Logger) error {
	store := filepath.Join(dir, server.JetStreamStoreDir)
	entries, err := os.ReadDir(store)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	ours := filepath.Join(store, account)
	for _, entry := range entries {
		theirs := filepath.Join(store, entry.Name())
		if theirs == ours || !exists(filepath.Join(theirs, "streams")) {
			continue
		}
		if exists(ours) {
			logger.Warn("another queue lies beside the one in use, and its events are not read; if any are missing, send them again with collect --resend", "folder", theirs)
			continue
		}
		if err := os.Rename(theirs, ours); err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
