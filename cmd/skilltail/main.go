// Command skilltail shows which copy of which Agent Skill a coding agent ran.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/collect"
)

func main() { os.Exit(cli.Execute(newRootCommand())) }

// sharedFlags gives the shared flags the methods that only this program's commands need.
type sharedFlags struct{ cli.Flags }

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
	}
	cli.MakeRoot(root)
	flags := new(sharedFlags)
	flags.AddTo(root)
	root.AddCommand(collect.NewCommand(&flags.Flags))
	for _, command := range commands {
		root.AddCommand(command(flags))
	}
	return root
}
