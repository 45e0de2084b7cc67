// Command skilltail shows which copy of which Agent Skill a coding agent ran.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// errFindings ends a command with status 1: it ran, and has printed something
// that the caller asked to fail on.
var errFindings = errors.New("findings")

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop. A second one ends the process.
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	prefix := "skilltail: "
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, prefix+safetext.Line(strings.ReplaceAll(line, "\t", "  ")))
		prefix = ""
	}
	return 2
}

// commands lists the subcommands. Each file adds its own with register.
var commands []func(*sharedFlags) *cobra.Command

func register(command func(*sharedFlags) *cobra.Command) bool {
	commands = append(commands, command)
	return true
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "skilltail",
		Short: "See which Agent Skill really ran",
		Long: `skilltail reads coding agents' transcripts and shows which copy of which skill
ran, where a rival ran instead, where neither ran, and where a skill is
silently shadowed.

Start with "skilltail scan" for a summary, or "skilltail up" for live charts.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun %q for the flags", err, cmd.CommandPath()+" --help")
	})
	flags := addSharedFlags(root)
	for _, command := range commands {
		root.AddCommand(command(flags))
	}
	return root
}
