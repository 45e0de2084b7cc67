package main

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

var _ = register(newSQLCommand)

func newSQLCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a read-only ClickHouse query",
		Long: `Run one read-only query against the "skilltail up" that runs on the data folder,
or against --clickhouse. With - as the query, read it from standard input.

The views are sessions, uses, failures, writes, shadows, checks, decisions and
verdicts. They never hold duplicates.
The time of --since is there as {since:DateTime}.` + localDates,
		Example: `  skilltail sql "DESCRIBE uses"
  skilltail sql "SELECT skill, dir, count() AS uses FROM uses GROUP BY ALL ORDER BY uses DESC"
  skilltail sql --since 7d "SELECT count() FROM sessions WHERE started_at >= {since:DateTime}"`,
	}
	dsn := addClickHouseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New(`give one query, in quotes, such as: skilltail sql "SELECT count() FROM uses"`)
		}
		query := args[0]
		if query == "-" {
			text, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			query = string(text)
		}
		if !flags.Since.IsZero() && !strings.Contains(query, "{since:") {
			return errors.New("--since can't filter a query by itself; add WHERE started_at >= {since:DateTime}")
		}
		db, err := flags.openStore(cmd.Context(), *dsn)
		if err != nil {
			return err
		}
		defer db.Close()
		grid, err := db.Query(cmd.Context(), query, map[string]any{"since": flags.Since.Time})
		if err != nil {
			return err
		}
		return grid.Write(cmd.OutOrStdout(), flags.Format)
	}
	return cmd
}
