package up

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const fleetExample = "write the name or address by which other machines reach this one, and a port, such as centre.example.com:4222"

// hostName leaves out names that end in a number, which are mistyped addresses.
var hostName = regexp.MustCompile(`^([a-z0-9_][a-z0-9_-]{0,62}\.)*([0-9_-]*[a-z][a-z0-9_-]*)$`)

// FleetAddress is where other machines reach the centre.
type FleetAddress struct {
	host string
	port uint16
}

// ParseFleetAddress reads HOST:PORT. It asks no name server, since the name may
// be known only to the laptops.
func ParseFleetAddress(text string) (FleetAddress, error) {
	refuse := func(cause string) (FleetAddress, error) {
		return FleetAddress{}, fmt.Errorf("--fleet %q %s; %s", text, cause, fleetExample)
	}
	if strings.Contains(text, "/") {
		return refuse("is a URL or a path, and not HOST:PORT")
	}
	host, portText, err := net.SplitHostPort(strings.ToLower(strings.TrimSpace(text)))
	if err != nil && strings.Count(text, ":") > 1 && !strings.HasSuffix(text, "]") {
		return refuse("has too many colons: an IPv6 address goes in brackets, as in [2001:db8::1]:4222")
	} else if err != nil || portText == "" {
		return refuse("needs both a host and a port")
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 {
		return refuse("needs a fixed port, from 1 to 65535")
	}
	host = strings.TrimSuffix(host, ".")
	ip, _ := netip.ParseAddr(host) // what is no address may be a name
	ip = ip.Unmap()
	switch {
	case host == "":
		return refuse("names no host")
	case !ip.IsValid() && (len(host) > 253 || !hostName.MatchString(host)):
		return refuse("has a host that is neither a name in ASCII nor an IP address")
	case !ip.IsValid():
		return FleetAddress{host: host, port: uint16(port)}, nil
	case ip.IsUnspecified(), ip.IsMulticast(), ip.Zone() != "":
		return refuse("is no address that another machine can connect to")
	}
	return FleetAddress{host: ip.String(), port: uint16(port)}, nil
}

// String returns HOST:PORT.
func (a FleetAddress) String() string { return net.JoinHostPort(a.host, strconv.Itoa(int(a.port))) }

// IsLoopback reports whether only this machine can reach the address.
func (a FleetAddress) IsLoopback() bool {
	return a.host == "localhost" || net.ParseIP(a.host).IsLoopback()
}

// listenOn returns a free address to listen on: the host itself if it is one of
// this machine's, and otherwise every interface, as for a name or behind NAT.
func (a FleetAddress) listenOn() (netip.AddrPort, error) {
	everywhere := netip.AddrPortFrom(netip.IPv4Unspecified(), a.port)
	listen := everywhere
	if ip, err := netip.ParseAddr(a.host); err == nil {
		listen = netip.AddrPortFrom(ip, a.port)
	} else if a.IsLoopback() {
		listen = netip.AddrPortFrom(netip.MustParseAddr(loopback), a.port)
	}
	err := tryListening(listen)
	if errors.Is(err, syscall.EADDRNOTAVAIL) && !a.IsLoopback() {
		listen = everywhere
		err = tryListening(listen)
	}
	if err != nil {
		return listen, fmt.Errorf("--fleet %s: %w; stop what uses the port, or choose another above 1023", a, err)
	}
	return listen, nil
}

func tryListening(address netip.AddrPort) error {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	if err != nil {
		return err
	}
	return listener.Close()
}
