package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/up"
)

var _ = register(newMoveCommand)

func newMoveCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move [--nats URLS] [--clickhouse DSN]",
		Short: "Copy what \"up\" holds to a cluster, or to an outside ClickHouse",
		Long: `Copy what a stopped "skilltail up" keeps in its data folder to outside servers.

--clickhouse gets the history. Run "skilltail migrate" on it first.
--nats gets the machines with their teams, the tokens, the policies and the
waiting events. The cluster must have the keys of the data folder.

It deletes nothing, and is safe to repeat: nothing counts twice. The exit status
is 1 if the cluster had other versions of some records, which it keeps.`,
		Example: `  skilltail move --clickhouse clickhouse://USER:PASSWORD@db.example.com:9000/skilltail
  skilltail move --nats tls://nats-1.example.com:4222`,
		Args: cobra.NoArgs,
	}
	cluster := cli.AddNATSServerFlags(cmd)
	cmd.Flags().Lookup("nats-ca").Usage = "trust the certificates in `FILE` for NATS, not the data folder's authority (or SKILLTAIL_NATS_CA)"
	dsnFlag := addClickHouseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dsn := cmp.Or(*dsnFlag, config.Variable("clickhouse"))
		if dsn == "" && cluster.URL == "" {
			return errors.New("say where to: pass --nats URLS, --clickhouse DSN, or both")
		}
		if err := (up.Config{NATS: cluster.URL, ClickHouse: dsn}).CheckServers(); err != nil {
			return err
		}
		dir, err := flags.DataDir()
		if err != nil {
			return err
		}
		folder, err := up.OpenStopped(cmd.Context(), dir, cli.NewLogger(cmd))
		if err != nil {
			return err
		}
		defer folder.Close()
		if dsn != "" {
			rows, err := folder.CopyHistory(cmd.Context(), dsn, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Rows of history copied: %d\n", rows)
		}
		if cluster.URL == "" {
			return nil
		}
		return moveFleet(cmd, folder, cluster)
	}
	return cmd
}

func moveFleet(cmd *cobra.Command, folder *up.Stopped, cluster *cli.NATSFlags) error {
	done, err := folder.CopyFleet(cmd.Context(), cluster.URL, cluster.CA)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), `Records of machines, tokens and policies copied: %d
Waiting messages and dead letters copied: %d
Next, make the HOST:PORT of --fleet lead to the cluster. No machine needs to join again.
`, done.Records, done.Messages)
	if len(done.Differing) == 0 {
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "The cluster has other versions of these records, and keeps them: %s\nCheck its tokens and its policy, and repeat any revocation or push that is missing.\n",
		safetext.Line(strings.Join(done.Differing, ", ")))
	return cli.ErrFindings
}
