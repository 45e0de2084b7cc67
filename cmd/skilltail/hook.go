package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/agents"
	"github.com/skilltail/skilltail/internal/guard"
)

var _ = register(newHookCommand)

// hookGCPercent puts off the first garbage collection until the heap is 32 MiB,
// which only a huge payload or skill reaches.
const hookGCPercent = 800

func newHookCommand(flags *sharedFlags) *cobra.Command {
	g := new(guard.Guard)
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Guard an agent against rivals and broken rules",
		Long: `An agent runs this command with a JSON payload on standard input. At a session's
start it warns of silent shadows. Before a call it warns of or denies a rival,
as the contest's guard says, and denies what the policy's rules forbid.

On a fault of its own it lets the call through, says so, and exits 0.
SKILLTAIL_GUARD=off in the agent's environment lifts the contests, not the rules.

Add it to your agents with "skilltail hook install".`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return runHook(cmd, flags, g, fmt.Errorf("unknown command %q; the hook's commands are install and uninstall", args[0]))
			}
			return runHook(cmd, flags, g, nil)
		},
	}
	cmd.Flags().StringVar(&g.AgentName, "agent", "", "the `NAME` of the agent that sends the payload (default: told from its shape)")
	cmd.Flags().BoolVar(&g.FailClosed, "fail-closed", false, "deny a call that the rules can't be checked on")
	// Agents take status 2 for a denial, so a mistyped flag must not cause it.
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if failed != cmd {
			return cmd.Root().FlagErrorFunc()(failed, err)
		}
		g.FailClosed = g.FailClosed || slices.Contains(os.Args, "--fail-closed") // parsing stopped at the bad flag
		return runHook(cmd, flags, g, err)
	})
	cmd.AddCommand(newHookInstallCommands(flags)...)
	return cmd
}

func runHook(cmd *cobra.Command, flags *sharedFlags, g *guard.Guard, usageErr error) error {
	if input, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		if usageErr != nil {
			return usageErr
		}
		return cmd.Help()
	}
	debug.SetGCPercent(hookGCPercent)
	host, hostErr := agent.NewHost(flags.root, flags.home)
	g.DataDir, _ = flags.dataDir() // the guard tells if it needs the folder
	g.Host, g.Agents, g.PolicyFile, g.Fault = host, agents.All(), flags.policy, cmp.Or(usageErr, hostErr)

	answer := g.Answer(cmd.InOrStdin())
	faults := strings.Join(answer.Faults, "; ")
	if answer.Refuse {
		return errors.New("the rules can't be checked, and are set to fail closed: " + faults)
	}
	if faults != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "skilltail: the guard has a fault:", faults)
	}
	_, _ = cmd.OutOrStdout().Write(answer.Reply) // an error's status would block the call
	return nil
}
