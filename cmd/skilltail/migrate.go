package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/centre/store"
)

const readerPasswordVariable = "SKILLTAIL_READER_PASSWORD"

var _ = register(newMigrateCommand)

func newMigrateCommand(*sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade the tables in a shared ClickHouse",
		Long: `Create the database, tables and views, or bring them up to this release.

It is safe to repeat, and to interrupt. For shards, name every server and the
cluster. --cluster and --replicated can't be changed later.`,
		Args: cobra.NoArgs,
	}
	var layout store.Layout
	var retention, reader, passwordFile string
	centre, set := addCentreFlags(cmd), cmd.Flags()
	set.StringVar(&layout.Cluster, "cluster", "", "shard over the cluster with this `NAME` in the servers' remote_servers")
	set.BoolVar(&layout.Replicated, "replicated", false, "use replicated tables, which need ClickHouse Keeper (untested)")
	set.StringVar(&retention, "retention", "", "delete what is older than `DAYS`, such as 400d, or keep it \"forever\" (default: unchanged, at first forever)")
	set.StringVar(&reader, "reader", "", "create or update a read-only user with this `NAME`, for Grafana and serve")
	set.StringVar(&passwordFile, "reader-password-file", "", "the reader's password is in `FILE` (or set "+readerPasswordVariable+" to it)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if err := config.ApplyVariables(cmd.Flags(), "cluster", "replicated", "retention", "reader", "reader-password-file"); err != nil {
			return err
		}
		days, err := parseRetention(retention)
		if err != nil {
			return err
		}
		password, err := config.Secret("reader-password", passwordFile)
		switch {
		case err != nil:
			return err
		case reader != "" && password == "":
			return errors.New("--reader needs a password; pass --reader-password-file FILE or set " + readerPasswordVariable)
		case reader == "" && passwordFile != "":
			return errors.New("--reader-password-file needs --reader NAME")
		}
		nodes, err := centre.open(ctx)
		defer closeStores(nodes)
		if err != nil {
			return err
		}
		if err := store.MigrateNodes(ctx, nodes, layout); err != nil {
			return err
		}
		for _, node := range nodes {
			version, err := node.SchemaVersion(ctx)
			done := fmt.Sprintf("schema version %d", version)
			if err == nil && retention != "" {
				err, done = node.SetRetention(ctx, days), done+", retention "+retention
			}
			if err == nil && reader != "" {
				err, done = node.GrantReader(ctx, reader, password), done+", reader "+reader
			}
			if err != nil {
				return fmt.Errorf("%s: %w", node.Address(), err)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", node.Address(), done)
		}
		return nil
	}
	return cmd
}

// parseRetention returns days, or 0 for no limit.
func parseRetention(text string) (int, error) {
	if text == "" || text == "forever" {
		return 0, nil
	}
	// Much longer, and the day of expiry would overflow ClickHouse's dates.
	const maxDays = 20_000
	number, hasUnit := strings.CutSuffix(text, "d")
	days, err := strconv.Atoi(number)
	if !hasUnit || err != nil || days < 1 || days > maxDays {
		return 0, fmt.Errorf(`--retention %q: write 1d to %dd, such as 400d, or "forever"`, text, maxDays)
	}
	return days, nil
}
