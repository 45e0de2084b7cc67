// Package authority is the certificate authority of a centre that runs on one
// host. Laptops trust the authority, so the server's certificate can change freely.
package authority

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/skilltail/skilltail/internal/base/atomicfile"
)

const (
	// CertificateFile is what clients trust. It holds no secret.
	CertificateFile = "ca.crt"
	keyFile         = "ca.key"

	authorityYears = 20
	// clockSkew is how far behind a laptop's clock may be.
	clockSkew = 48 * time.Hour
)

// Authority signs servers' certificates.
type Authority struct{ pair tls.Certificate }

// Open loads the authority in dir.
func Open(dir string, now time.Time) (*Authority, error) {
	certificate := filepath.Join(dir, CertificateFile)
	key := filepath.Join(dir, keyFile)
	pair, err := tls.LoadX509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("read the fleet's authority: %w; restore %s and %s from a backup", err, certificate, key)
	}
	if end := pair.Leaf.NotAfter; now.After(end) {
		return nil, fmt.Errorf("the authority in %s ended on %s; check this machine's clock", certificate, end.Format(time.DateOnly))
	}
	return &Authority{pair: pair}, nil
}

// Create makes an authority in dir, unless its certificate is there. That is
// written last, so an interrupted call can be repeated.
func Create(dir string, now time.Time) error {
	certificatePath := filepath.Join(dir, CertificateFile)
	if _, err := os.Stat(certificatePath); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "skilltail CA"},
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.AddDate(authorityYears, 0, 0),
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
		KeyUsage:              x509.KeyUsageCertSign,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(dir, keyFile), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600); err != nil {
		return err
	}
	return atomicfile.Write(certificatePath, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o644)
}
