// Command skilltail-hook is "skilltail hook" alone. An agent waits for the hook on
// every tool call, and this program starts sooner because it links no server.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/skilltail/skilltail/cmd/internal/guard"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

const usage = `An agent runs this program with a JSON payload on standard input.
Add it to your agents with "skilltail hook install", and see "skilltail hook --help".

Flags:
`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "skilltail:", safetext.Line(err.Error()))
		os.Exit(2)
	}
}

func run(args []string) error {
	var hook guard.Flags
	set := pflag.NewFlagSet("skilltail-hook", pflag.ContinueOnError)
	set.StringVar(&hook.Agent, "agent", "", "the `NAME` of the agent that sends the payload")
	set.BoolVar(&hook.FailClosed, "fail-closed", false, "deny a call that the rules can't be checked on")
	set.StringVar(&hook.Policy, "policy", "", "the organisation's policy `FILE`")
	set.StringVar(&hook.Data, "data", "", "`DIR` for skilltail's own state")
	set.StringVar(&hook.Root, "root", "", "read `DIR` as if it were /")
	set.StringVar(&hook.Home, "home", "", "the home folder's `PATH`, inside the root")
	set.Usage = func() { fmt.Print(usage, set.FlagUsages()) }

	err := set.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		return nil
	}
	if err == nil && set.NArg() > 0 {
		err = fmt.Errorf(`unknown command %q; install and uninstall are commands of "skilltail hook"`, set.Arg(0))
	}

	// A person at a terminal sends no payload.
	if term.IsTerminal(int(os.Stdin.Fd())) {
		if err == nil {
			set.Usage()
		}
		return err
	}
	if err != nil {
		hook.Mistyped(args, err)
	}
	return hook.Run(os.Stdin, os.Stdout, os.Stderr)
}
