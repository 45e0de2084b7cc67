package embedded_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sys/unix"

	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/authority"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/testkit/testenv"
)

func TestNATSResumesWithAllItsMessagesOnceTheDiskHasRoom(t *testing.T) {
	fillAndFreeTheDisk(t, testenv.NATS(t), nil, nil)
}

func TestFleetsNATSResumesWithItsAccountsOnceTheDiskHasRoom(t *testing.T) {
	dir := t.TempDir()
	keys := access.Keys(dir)
	laptop := bus.Security{CredsFile: filepath.Join(dir, "laptop.creds"), CAFile: filepath.Join(dir, authority.CertificateFile)}
	ingester := bus.Security{CredsFile: filepath.Join(dir, access.IngestCreds), CAFile: laptop.CAFile}
	check(t, errors.Join(keys.Init(), keys.Enroll("laptop", laptop.CredsFile), authority.Create(dir, time.Now())))
	signer, err := authority.Open(dir, time.Now())
	check(t, err)
	serverTLS, err := signer.ServerTLS([]string{"127.0.0.1"}, time.Now)
	check(t, err)
	credential, err := bus.ReadCredential(ingester.CredsFile)
	check(t, err)
	server, err := embedded.StartFleetNATS(t.TempDir(), embedded.Fleet{
		Listen: netip.MustParseAddrPort("127.0.0.1:0"), TLS: serverTLS,
		AccountsFile: filepath.Join(dir, access.ServerConfig), Account: credential.Claims.Issuer,
	}, testenv.Logger(t))
	check(t, err)
	defer server.Close()
	asIngester, err := ingester.Options()
	check(t, err)
	asLaptop, err := laptop.Options()
	check(t, err)
	fillAndFreeTheDisk(t, server.URL(), asIngester, asLaptop)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A limit on the size of this process's files stands for the full disk.
func fillAndFreeTheDisk(t *testing.T, url string, asIngester, asLaptop []nats.Option) {
	queue, err := bus.OpenQueue(t.Context(), url, testenv.Logger(t), asIngester...)
	check(t, err)
	defer queue.Close()
	publisher, err := bus.NewPublisher(url, "laptop", testenv.Logger(t), asLaptop...)
	check(t, err)
	defer publisher.Close()
	var stored uint64
	publish := func() bool {
		// A write that fails gets no answer, so don't wait long for the fourth.
		patience := time.Minute
		if stored == 3 {
			patience = time.Second
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		if publisher.Publish(ctx, fmt.Sprint(stored), make([]byte, 300<<10)) != nil {
			return false
		}
		stored++
		return true
	}

	var limit unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	for stored < 10 && publish() {
		continue
	}
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
	if stored != 3 {
		t.Fatalf("%d messages were stored, and three fit", stored)
	}

	testenv.Eventually(t, "a message that is stored", publish)
	testenv.Eventually(t, "all four messages", func() bool {
		waiting, err := queue.Backlog(t.Context())
		return err == nil && waiting == 4
	})
}
