package authority_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/authority"
)

const day = 24 * time.Hour

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCertificateIsValidWhateverTheClockDoes(t *testing.T) {
	dir, start := t.TempDir(), time.Now()
	must(t, authority.Create(dir, start))
	trusted, err := os.ReadFile(filepath.Join(dir, authority.CertificateFile))
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted)

	must(t, authority.Create(dir, start))
	reopened, err := authority.Open(dir, start)
	must(t, err)
	now, hosts := start, []string{"centre.example.com", "10.0.0.5", "2001:db8::1"}
	config, err := reopened.ServerTLS(hosts, func() time.Time { return now })
	must(t, err)
	var last []byte
	for _, step := range []struct {
		days    time.Duration
		renewed bool
	}{{0, true}, {59, false}, {61, true}, {62, false}, {4000, true}, {100, true}} {
		now = start.Add(step.days * day)
		served, err := config.GetCertificate(&tls.ClientHelloInfo{})
		must(t, err)
		chain, err := x509.ParseCertificates(bytes.Join(served.Certificate, nil))
		must(t, err)
		if len(chain) != 2 || !chain[1].IsCA {
			t.Fatalf("day %d: the chain does not end in the authority", step.days)
		}
		if renewed := !bytes.Equal(last, chain[0].Raw); renewed != step.renewed {
			t.Errorf("day %d: renewed is %t", step.days, renewed)
		}
		last = chain[0].Raw
		for _, host := range hosts {
			for _, skew := range []time.Duration{-day, 0, 30 * day} {
				if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: now.Add(skew)}); err != nil {
					t.Errorf("day %d, %s, a clock off by %s: %v", step.days, host, skew, err)
				}
			}
		}
	}
}

func TestAHalfLostAuthorityIsRefused(t *testing.T) {
	for _, lost := range []string{"ca.key", authority.CertificateFile} {
		dir := t.TempDir()
		must(t, authority.Create(dir, time.Now()))
		must(t, os.Remove(filepath.Join(dir, lost)))
		if _, err := authority.Open(dir, time.Now()); err == nil || !strings.Contains(err.Error(), "from a backup") {
			t.Errorf("without %s: got %v", lost, err)
		}
	}
}
