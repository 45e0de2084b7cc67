package hookrun

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// An agent waits for the hook on every tool call, and much of that time would
// go to initialising NATS, gRPC and the other servers' packages. Go initialises
// this package before most of those, as long as it needs neither net nor net/url.
// So a plain command line is answered here, and any other is left to main.
func init() {
	flags, plain := parsePlain(os.Args)
	if !plain || term.IsTerminal(int(os.Stdin.Fd())) {
		return
	}
	if err := flags.Run(os.Stdin, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "skilltail:", safetext.Line(err.Error()))
		os.Exit(2)
	}
	os.Exit(0)
}

// parsePlain accepts what "hook install" writes, with or without equals signs.
func parsePlain(args []string) (f Flags, ok bool) {
	if len(args) < 2 || args[1] != "hook" {
		return f, false
	}
	values := map[string]*string{"--agent": &f.Agent, "--root": &f.Root, "--home": &f.Home, "--data": &f.Data, "--policy": &f.Policy}
	for args = args[2:]; len(args) > 0; args = args[1:] {
		switch name, value, joined := strings.Cut(args[0], "="); {
		case args[0] == "--fail-closed":
			f.FailClosed = true
		case values[name] != nil && joined:
			*values[name] = value
		case values[name] != nil && len(args) > 1:
			*values[name], args = args[1], args[1:]
		default:
			return f, false
		}
	}
	return f, true
}
