package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/bus"
)

var _ = register(newDeadLettersCommand)

func newDeadLettersCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dead-letters",
		Short: "List, replay or discard the messages that ingesters could not read",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	list := &cobra.Command{Use: "list", Short: "List them, with the reason for each", Args: cobra.NoArgs}
	server := cli.AddNATSFlags(list)
	list.RunE = func(cmd *cobra.Command, _ []string) error {
		queue, err := flags.openQueue(cmd, server)
		if err != nil {
			return err
		}
		defer queue.Close()
		grid := &output.Grid{Columns: []string{"number", "at", "collector", "bytes", "reason"}}
		for letter, err := range queue.DeadLetters(cmd.Context()) {
			if err != nil {
				return err
			}
			grid.Add(letter.Sequence, letter.At.UTC(), letter.Collector(), len(letter.Data), letter.Reason)
		}
		return grid.Write(cmd.OutOrStdout(), flags.Format)
	}
	cmd.AddCommand(list,
		flags.newLetterCommand("replay", "Queue them again (default: all); any that is still unreadable comes back", "replayed", true, (*bus.Queue).Replay),
		flags.newLetterCommand("discard", "Delete them for good", "discarded", false, (*bus.Queue).Discard))
	return cmd
}

func (f *sharedFlags) newLetterCommand(name, short, done string, allByDefault bool, act func(*bus.Queue, context.Context, bus.DeadLetter) error) *cobra.Command {
	cmd := &cobra.Command{Use: name + " [NUMBER...]", Short: short}
	server := cli.AddNATSFlags(cmd)
	all := cmd.Flags().Bool("all", false, "every dead letter")
	collector := cmd.Flags().String("collector", "", "only those of the collector with this `ID`")
	cmd.RunE = func(cmd *cobra.Command, numbers []string) error {
		if len(numbers) == 0 && *collector == "" && !*all && !allByDefault {
			return errors.New(`name numbers from "skilltail dead-letters list", or pass --collector ID or --all`)
		}
		queue, err := f.openQueue(cmd, server)
		if err != nil {
			return err
		}
		defer queue.Close()
		count, missing := 0, slices.Clone(numbers)
		defer func() { fmt.Fprintf(cmd.OutOrStdout(), "dead letters %s: %d\n", done, count) }()
		for letter, err := range queue.DeadLetters(cmd.Context()) {
			if err != nil {
				return err
			}
			number := fmt.Sprint(letter.Sequence)
			if len(numbers) > 0 && !slices.Contains(numbers, number) || *collector != "" && letter.Collector() != *collector {
				continue
			}
			if err := act(queue, cmd.Context(), letter); err != nil {
				return err
			}
			count++
			missing = slices.DeleteFunc(missing, func(other string) bool { return other == number })
		}
		if len(missing) > 0 {
			return fmt.Errorf(`no dead letter has the numbers %q; see "skilltail dead-letters list"`, missing)
		}
		return nil
	}
	return cmd
}

// openQueue connects once, for a command that doesn't wait for NATS.
func (f *sharedFlags) openQueue(cmd *cobra.Command, server *cli.NATSFlags) (*bus.Queue, error) {
	if err := f.useOwnQueue(cmd.Context(), server); err != nil {
		return nil, err
	}
	options, err := server.Options()
	if err != nil {
		return nil, err
	}
	return bus.OpenQueue(cmd.Context(), server.URL, cli.NewLogger(cmd), options...)
}
