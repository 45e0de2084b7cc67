package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/skilltail/skilltail/cmd/internal/guard"
)

var _ = register(newHookCommand)

func newHookCommand(flags *sharedFlags) *cobra.Command {
	hook := new(guard.Flags)
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Guard an agent against rivals and broken rules",
		Long: `An agent runs this command with a JSON payload on standard input. At a session's
start it warns of silent shadows. Before a call it warns of, asks about or
denies a rival, as the contest's guard says, and denies what the policy's rules
or a running skill's constraints forbid. At a prompt it gives reminders.
To allow a rival, type the prompt "allow NAME for this session" in the agent.

On a fault of its own it lets the call through, says so, and exits 0.
SKILLTAIL_GUARD=off in the agent's environment lifts the contests, not the rules.

Add it to your agents with "skilltail hook install". That prefers the program
skilltail-hook where it is installed, which does the same and starts sooner.`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				err := fmt.Errorf("unknown command %q; the hook's commands are install and uninstall", args[0])
				return runHook(cmd, flags, hook, err)
			}
			return runHook(cmd, flags, hook, nil)
		},
	}
	cmd.Flags().StringVar(&hook.Agent, "agent", "", "the `NAME` of the agent that sends the payload (default: told from its shape)")
	cmd.Flags().BoolVar(&hook.FailClosed, "fail-closed", false, "deny a call that the rules can't be checked on")
	// Agents take status 2 for a denial, so a mistyped flag must not cause it.
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		if failed != cmd {
			return cmd.Root().FlagErrorFunc()(failed, err)
		}
		return runHook(cmd, flags, hook, err)
	})
	cmd.AddCommand(newHookInstallCommands(flags)...)
	return cmd
}

func runHook(cmd *cobra.Command, flags *sharedFlags, hook *guard.Flags, usageErr error) error {
	if input, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		if usageErr != nil {
			return usageErr
		}
		return cmd.Help()
	}
	if usageErr != nil {
		hook.Mistyped(os.Args, usageErr)
	}
	hook.Root, hook.Home, hook.Data, hook.Policy = flags.Root, flags.Home, flags.Data, flags.Policy
	return hook.Run(cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
}
