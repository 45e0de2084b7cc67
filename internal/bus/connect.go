// Package bus carries envelopes from collectors to ingesters through NATS
// JetStream, at least once each.
package bus

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// requestTimeout outlasts the election of a new leader in a cluster.
	requestTimeout   = 15 * time.Second
	handshakeTimeout = 10 * time.Second
	pingInterval     = 20 * time.Second
)

// CheckURL reports a malformed list of NATS URLs without connecting.
func CheckURL(urls string) error {
	_, err := parseURLs(urls)
	return err
}

// parseURLs withholds the parser's error, which quotes the credentials.
func parseURLs(urls string) ([]*url.URL, error) {
	var servers []*url.URL
	for address := range strings.SplitSeq(urls, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" || parsed.User == nil && strings.Contains(address, "@") {
			return nil, errors.New("the NATS URL is malformed; write nats://USER:PASSWORD@HOST:4222, with special characters percent-encoded")
		}
		servers = append(servers, parsed)
	}
	return servers, nil
}

// hostsOf returns the part of the URLs that may be shown.
func hostsOf(servers []*url.URL) string {
	var hosts []string
	for _, server := range servers {
		hosts = append(hosts, server.Host)
	}
	return strings.Join(hosts, ", ")
}

// Dial returns a connection that reconnects for ever, and that sends no
// credential beyond loopback without TLS.
func Dial(urls string, logger *slog.Logger, options ...nats.Option) (*nats.Conn, error) {
	servers, err := parseURLs(urls)
	if err != nil {
		return nil, err
	}
	conn, err := nats.Connect(urls, slices.Concat([]nats.Option{
		nats.Timeout(handshakeTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(500 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		// A laptop that wakes on another network holds a dead connection.
		nats.PingInterval(pingInterval),
		// Callers retry from their own disk, so fail at once rather than buffer.
		nats.ReconnectBufSize(-1),
		// The reason for a denied publish arrives only here. The caller sees a timeout.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			logger.Error("NATS reports an error", "error", explain(err))
		}),
	}, options, []nats.Option{protectCredentials(servers)})...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS at %s: %w", hostsOf(servers), explain(err))
	}
	return conn, nil
}

func connect(urls string, logger *slog.Logger, options ...nats.Option) (jetstream.JetStream, error) {
	conn, err := Dial(urls, logger, options...)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		conn.Close()
	}
	return js, err
}

// ErrRefused means that the server does not accept the credential.
var ErrRefused = errors.New("NATS refuses the credential")

// explain adds the remedy to the errors that waiting does not mend.
func explain(err error) error {
	var certificate *tls.CertificateVerificationError
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrAuthRevoked), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthorization),
		strings.Contains(strings.ToLower(err.Error()), nats.AUTHORIZATION_ERR):
		return fmt.Errorf(`%w (%w): it is missing, revoked or another cluster's; give --creds a new file from "skilltail enroll"`, ErrRefused, err)
	case errors.Is(err, nats.ErrPermissionViolation):
		return fmt.Errorf("%w; the credential is for another collector or role", err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("%w; turn TLS on in the server: a credential is not sent beyond loopback without it", err)
	case errors.As(err, &certificate):
		return fmt.Errorf("%w; check --nats-ca, the host in the URL and this machine's clock", err)
	}
	return err
}
