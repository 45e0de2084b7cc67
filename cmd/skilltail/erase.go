package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/store"
)

var _ = register(newEraseCommand)

func newEraseCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "erase COLLECTOR-OR-MACHINE",
		Short: "Delete everything that one machine has sent",
		Long: `Delete a collector's rows from every table and shard and, with --nats, its
waiting messages and dead letters. It can't be undone; try --dry-run first.

Name every ClickHouse server, as for migrate. Revoke the collector first, or it
will send more. Where "skilltail up --fleet" runs, no server needs naming.`,
		Args: cobra.ExactArgs(1),
	}
	centre, server := addCentreFlags(cmd), cli.AddNATSFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "only count what would be erased")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "" {
			return errors.New("name a collector's id or a machine")
		}
		nodes, err := centre.open(cmd.Context())
		if errors.Is(err, errNoClickHouse) {
			var own *store.Store
			if own, err = flags.openStore(cmd.Context(), ""); err == nil {
				nodes = append(nodes, own)
				err = flags.useOwnQueue(cmd.Context(), server)
			}
		}
		defer closeStores(nodes)
		if err != nil {
			return err
		}
		var queue *bus.Queue
		if server.URL == "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "skilltail: without --nats, waiting messages and dead letters are not erased")
		} else {
			if queue, err = flags.openQueue(cmd, server); err != nil {
				return err
			}
			defer queue.Close()
		}
		return runErase(cmd, nodes, queue, args[0], *dryRun)
	}
	return cmd
}

// runErase takes a nil queue where NATS was not named.
func runErase(cmd *cobra.Command, nodes []*store.Store, queue *bus.Queue, name string, dryRun bool) error {
	ctx := cmd.Context()
	if err := store.CheckWhole(ctx, nodes); err != nil {
		return err
	}
	collectors, err := nodes[0].CollectorsNamed(ctx, name)
	if err != nil {
		return err
	}
	// A collector chooses its machine's name, so it may be another's too.
	if len(collectors) > 1 {
		return fmt.Errorf("machine %q is reported by several collectors: %s; erase each by its id", name, strings.Join(collectors, ", "))
	}
	collector := append(collectors, name)[0]
	rows, err := nodes[0].CountRows(ctx, collector)
	if err != nil {
		return err
	}
	var messages uint64
	if queue != nil {
		if messages, err = queue.CountOf(ctx, collector); err != nil {
			return err
		}
	}
	if rows+messages == 0 {
		return fmt.Errorf("nothing is stored for a collector or machine %q; see the view heartbeats for their names", name)
	}
	verb := "would erase"
	if !dryRun {
		verb = "erased"
		// The queue goes first, or it would refill the tables.
		if queue != nil {
			err = queue.Erase(ctx, collector)
		}
		if err == nil {
			err = store.Erase(ctx, nodes, collector)
		}
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s collector %s: %d rows, %d messages\n", verb, collector, rows, messages)
	return nil
}
