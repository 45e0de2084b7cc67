package up

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/authority"
	"github.com/skilltail/skilltail/internal/centre/desk"
	"github.com/skilltail/skilltail/internal/centre/embedded"
)

const (
	loopback = "127.0.0.1"

	// addressesFile, in the keys folder, lists each HOST:PORT that machines may have been told.
	addressesFile = "addresses"
)

// openFleetBroker starts a server for other machines, with the keys and the
// authority in the data folder. The first run creates them.
func (c *Claim) openFleetBroker(address FleetAddress, hostID string, logger *slog.Logger) (*broker, error) {
	listen, err := address.listenOn()
	if err != nil {
		return nil, err
	}
	keys, err := filepath.Abs(filepath.Join(c.dir, keysFolder))
	if err != nil {
		return nil, err
	}
	account, err := c.prepareKeys(access.Keys(keys))
	if err != nil {
		return nil, err
	}

	// Answer to every host so far, since machines keep the one that they joined at.
	signer, err := authority.Open(keys, time.Now())
	if err != nil {
		return nil, err
	}
	hosts, err := rememberAddress(filepath.Join(keys, addressesFile), address, logger)
	if err != nil {
		return nil, err
	}
	serverTLS, err := signer.ServerTLS(append(hosts, loopback), time.Now)
	if err != nil {
		return nil, err
	}

	server, err := embedded.StartFleetNATS(filepath.Join(c.dir, natsFolder), embedded.Fleet{
		Listen: listen, TLS: serverTLS, AccountsFile: filepath.Join(keys, access.ServerConfig), Account: account,
	}, logger)
	if err != nil {
		return nil, err
	}

	// Tell the administrator's commands where it is.
	centre := access.Centre{
		Keys: access.Keys(keys), CAFile: filepath.Join(keys, authority.CertificateFile),
		URLs: server.URL(), PublicURLs: "tls://" + address.String(),
	}
	options, err := asIngester(centre).Options()
	if err == nil {
		err = centre.Remember()
	}
	if err != nil {
		server.Close()
		return nil, err
	}
	b := &broker{url: centre.URLs, options: options}
	closeDesk := b.openDesk(hostID, logger)
	b.close = func() {
		closeDesk()
		server.Close()
	}
	return b, nil
}

// FindQueue returns the way to the queue of the fleet that is served from dir.
// The URLs are empty if no pipeline runs there, or it serves no fleet.
func FindQueue(ctx context.Context, dir string) (urls string, security bus.Security, err error) {
	running, err := Find(ctx, dir)
	if errors.Is(err, ErrNotRunning) {
		return "", security, nil
	} else if err != nil || !running.Fleet {
		return "", security, err
	}
	centre, err := access.Keys(filepath.Join(dir, keysFolder)).Centre()
	return centre.URLs, asIngester(centre), err
}

func asIngester(centre access.Centre) bus.Security {
	return bus.Security{CredsFile: filepath.Join(string(centre.Keys), access.IngestCreds), CAFile: centre.CAFile}
}

// openDesk answers joins and policy requests until stop is called. It needs no
// ClickHouse, so machines can join while that is fetched or down.
func (b *broker) openDesk(hostID string, logger *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { desk.Run(ctx, desk.Config{URLs: b.url, Options: b.options, HostID: hostID, Logger: logger}) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (c *Claim) accountsFolder() string {
	return filepath.Join(c.dir, natsFolder, embedded.AccountsFolder)
}

func (c *Claim) hasServedFleet() bool {
	_, err := os.Stat(c.accountsFolder())
	return err == nil
}

// prepareKeys returns the public key of the centre's account. It creates what is
// missing only until a fleet has been served: new keys would lock that out.
func (c *Claim) prepareKeys(keys access.Keys) (string, error) {
	accounts := filepath.Join(string(keys), access.ServerConfig)
	_, err := os.Stat(accounts)
	isMissing := errors.Is(err, fs.ErrNotExist)
	if isMissing && c.hasServedFleet() {
		return "", fmt.Errorf("%s is missing, and new keys would lock every machine out; restore %s from a backup, or to start a new fleet delete that folder and %s",
			accounts, keys, c.accountsFolder())
	}
	if isMissing {
		if err := keys.Init(); err != nil {
			return "", fmt.Errorf("create the fleet's keys: %w", err)
		}
	}
	if !c.hasServedFleet() {
		if err := authority.Create(string(keys), time.Now()); err != nil {
			return "", fmt.Errorf("create the fleet's authority: %w", err)
		}
	}
	credential, err := bus.ReadCredential(filepath.Join(string(keys), access.IngestCreds))
	if err != nil {
		return "", err
	}
	return credential.Claims.Issuer, nil
}

// rememberAddress puts the address last in the file, and returns the hosts of all its lines.
func rememberAddress(path string, address FleetAddress, logger *slog.Logger) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var known []FleetAddress
	for i, line := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		earlier, err := ParseFleetAddress(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: not HOST:PORT; mend or delete the line", path, i+1)
		}
		known = append(known, earlier)
	}
	if len(known) > 0 && known[len(known)-1] != address {
		logger.Warn("the fleet's address has changed; machines that joined at the earlier one keep their events until it leads here, or they are given the new one",
			"earlier", known[len(known)-1].String(), "now", address.String())
	}
	known = append(slices.DeleteFunc(known, func(earlier FleetAddress) bool { return earlier == address }), address)

	var hosts []string
	var text strings.Builder
	for _, each := range known {
		hosts = append(hosts, each.host)
		fmt.Fprintln(&text, each)
	}
	if text.String() == string(data) {
		return hosts, nil
	}
	return hosts, atomicfile.Write(path, []byte(text.String()), 0o600)
}
