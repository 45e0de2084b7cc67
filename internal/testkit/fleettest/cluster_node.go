package fleettest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// natsConfigVariable makes a test binary run as nats-server on the file it names.
const natsConfigVariable = "FLEETTEST_NATS_CONFIG"

// natsAdvertiseVariable holds the address that a node tells others to find it at.
const natsAdvertiseVariable = "FLEETTEST_NATS_ADVERTISE"

// natsSearchStart is the working folder before any test can change it.
var natsSearchStart, _ = os.Getwd()

func init() {
	config := os.Getenv(natsConfigVariable)
	if config == "" {
		return
	}
	if err := runNATSNode(config); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

// runNATSNode serves until standard input closes.
func runNATSNode(config string) error {
	options, err := server.ProcessConfigFile(config)
	if err != nil {
		return err
	}
	options.Cluster.Advertise = os.Getenv(natsAdvertiseVariable)
	if len(options.Routes) == 1 {
		// Clustered JetStream elects no leader without a second node.
		options.Cluster, options.Routes = server.ClusterOpts{}, nil
	}
	node, err := server.NewServer(options)
	if err != nil {
		return err
	}
	node.ConfigureLogger()
	node.Start()
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// writeNodeCertificates writes ca.pem, node.pem and node.key.
func writeNodeCertificates(dir string) error {
	caKey, caErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	nodeKey, nodeErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(caErr, nodeErr); err != nil {
		return err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(0, 0, 7)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	node := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test node"}, NotBefore: from, NotAfter: until,
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	nodeDER, nodeErr := x509.CreateCertificate(rand.Reader, node, ca, nodeKey.Public(), caKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(nodeKey)
	if err := errors.Join(caErr, nodeErr, keyErr); err != nil {
		return err
	}
	write := func(name, kind string, der []byte) error {
		return os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	return errors.Join(write("ca.pem", "CERTIFICATE", caDER), write("node.pem", "CERTIFICATE", nodeDER), write("node.key", "PRIVATE KEY", keyDER))
}
