package authority

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	serverLifetime = 90 * 24 * time.Hour
	// renewAfter leaves a month for laptops whose clocks are ahead.
	renewAfter = 60 * 24 * time.Hour
)

// ServerTLS returns the settings of a server that answers to the hosts, which
// are names or IP addresses. Its chain ends in the authority, so that a client
// with only a fingerprint can check it.
//
// The certificate lives in memory, and is renewed by the handshake that finds
// it old. So neither a full disk nor a long sleep lets it run out.
func (a *Authority) ServerTLS(hosts []string, now func() time.Time) (*tls.Config, error) {
	renewing := &renewingCertificate{authority: a, hosts: hosts, now: now}
	if _, err := renewing.get(nil); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: renewing.get}, nil
}

type renewingCertificate struct {
	authority *Authority
	hosts     []string
	now       func() time.Time

	mu      sync.Mutex
	current *tls.Certificate
	issued  time.Time
}

func (r *renewingCertificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Certificates go by the wall clock, which may jump either way. Round drops the monotonic one.
	now := r.now().Round(0)
	age := now.Sub(r.issued)
	if r.current != nil && age < renewAfter && age > -clockSkew/2 {
		return r.current, nil
	}
	renewed, err := r.authority.issue(r.hosts, now)
	if err != nil {
		return nil, fmt.Errorf("sign the server's certificate: %w", err)
	}
	r.current = renewed
	r.issued = now
	return renewed, nil
}

func (a *Authority) issue(hosts []string, now time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "skilltail-nats"},
		NotBefore:   now.Add(-clockSkew),
		NotAfter:    now.Add(serverLifetime),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, a.pair.Leaf, key.Public(), a.pair.PrivateKey)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{signed, a.pair.Leaf.Raw}, PrivateKey: key}, nil
}
