// Package bus carries envelopes from collectors to ingesters through NATS
// JetStream, at least once each.
package bus

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// requestTimeout outlasts the election of a new leader in a cluster.
const requestTimeout = 15 * time.Second

// CheckURL reports a malformed list of NATS URLs without connecting.
func CheckURL(urls string) error {
	_, err := hostsOf(urls)
	return err
}

// hostsOf returns the part of the URLs that may be shown. It withholds the
// parser's error, which quotes the credentials.
func hostsOf(urls string) (string, error) {
	var hosts []string
	for address := range strings.SplitSeq(urls, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" || parsed.User == nil && strings.Contains(address, "@") {
			return "", errors.New("the NATS URL is malformed; write nats://USER:PASSWORD@HOST:4222, with special characters percent-encoded")
		}
		hosts = append(hosts, parsed.Host)
	}
	return strings.Join(hosts, ", "), nil
}

// connect returns a connection that reconnects for ever.
func connect(urls string, logger *slog.Logger, options ...nats.Option) (jetstream.JetStream, error) {
	hosts, err := hostsOf(urls)
	if err != nil {
		return nil, err
	}
	conn, err := nats.Connect(urls, append([]nats.Option{
		nats.MaxReconnects(-1),
		nats.ReconnectWait(500 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		// Callers retry from their own disk, so fail at once rather than buffer.
		nats.ReconnectBufSize(-1),
		// The reason for a denied publish arrives only here. The caller sees a timeout.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			logger.Error("NATS reports an error", "error", err)
		}),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS at %s: %w", hosts, err)
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		conn.Close()
	}
	return js, err
}
