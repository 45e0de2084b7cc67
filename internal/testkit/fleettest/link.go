package fleettest

import (
	"context"
	"strings"
	"sync"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// Harm is what can be wrong with a link.
type Harm int

const (
	// Refuse closes the link's connections, and refuses new ones.
	Refuse Harm = iota
	// Swallow drops what is sent either way, and tells neither end.
	Swallow
	// Slow delays answers by 100 to 700 ms.
	Slow
)

var toxics = map[Harm][]string{
	Swallow: {`{"type": "timeout", "stream": "upstream"}`, `{"type": "timeout", "stream": "downstream"}`},
	Slow:    {`{"type": "latency", "attributes": {"latency": 400, "jitter": 300}}`},
}

// Link is a TCP proxy on loopback that can be harmed. It ends with the test.
type Link struct {
	t     testing.TB
	proxy *toxiproxy.Proxy

	mu     sync.Mutex
	harmed bool
}

// NewLink starts a link to a server's address.
func NewLink(t testing.TB, server string) *Link {
	t.Helper()
	owner := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := &Link{t: t, proxy: toxiproxy.NewProxy(owner, server, freeAddresses(t, 1)[0], server)}
	if err := l.proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.proxy.Stop)
	return l
}

// Address is what to dial in place of the server.
func (l *Link) Address() string { return l.proxy.Listen }

// Suffer harms the link until mend is called. It returns nil if the link is
// harmed already.
func (l *Link) Suffer(harm Harm) (mend func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.harmed {
		return nil
	}
	l.harmed = true
	if harm == Refuse {
		l.proxy.Stop()
	}
	for _, toxic := range toxics[harm] {
		if _, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
			l.t.Fatal(err)
		}
	}
	return func() { l.mend(harm) }
}

func (l *Link) mend(harm Harm) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.harmed = false
	l.proxy.Toxics.ResetToxics(context.Background())
	if harm != Refuse {
		return
	}
	if err := l.proxy.Start(); err != nil {
		l.t.Fatal(err)
	}
}
