package fleettest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
)

// givenOut holds the addresses that freeAddresses has returned. One may look free
// while its server is down, or has yet to start.
var givenOut sync.Map

// freeAddresses picks ports below the ephemeral range, so that no outgoing
// connection takes a killed server's.
func freeAddresses(t testing.TB, n int) (addresses []string) {
	t.Helper()
	for range 1000 {
		address := fmt.Sprint("127.0.0.1:", 20000+rand.IntN(12000))
		if _, taken := givenOut.LoadOrStore(address, true); taken {
			continue
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			continue
		}
		_ = listener.Close()
		addresses = append(addresses, address)
		if len(addresses) == n {
			return addresses
		}
	}
	t.Fatal("no free ports on loopback")
	return nil
}
