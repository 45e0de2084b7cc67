package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/report"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

var _ = register(newReportCommand)

func newReportCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [DASHBOARD|QUERY...]",
		Short: "Print the dashboards' figures as tables, JSON or CSV, or write a digest",
		Long: `Print the dashboards' figures, from a running "skilltail up" or from --clickhouse.

One QUERY gives its rows: in JSON, an array of objects. Anything else gives a
JSON object keyed by query, or a CSV whose first column names the query. There,
a rate lies between 0 and 1, and is null or empty where nobody asked.

--format html or markdown writes a digest in one file: the top actions, and the
main rates with charts and their change from the period before. It takes no
names, and without --since covers 7 days.

Dates and times are in UTC, as on the page, unless they give an offset.`,
		Example: `  skilltail report substitution --since 7d
  skilltail report shadowing-pairs --skill deploy --format csv
  skilltail report --since 14d --until 7d --format html > digest.html`,
	}
	// The list is built only when it is asked for, since every run builds this command.
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Long += "\n\nDashboards and their queries:\n" + report.Names()
		cmd.Root().HelpFunc()(cmd, args)
	})
	dsn := addClickHouseFlag(cmd)
	format := reportFormat{output.Table}
	cmd.Flags().Var(&format, "format", "table, json or csv, or for a digest html or markdown")
	var until cli.When
	cmd.Flags().Var(&until, "until", "only sessions started before a date or an age (default: now)")
	limit := cmd.Flags().Int("limit", 0, "at most `N` rows of each list (default: as on the page, or all for JSON and CSV)")
	var view catalog.TableView
	cmd.Flags().StringVar(&view.Sort, "sort", "", "sort one query's rows by `COLUMN`, or by -COLUMN for descending order")
	cmd.Flags().StringVar(&view.Search, "search", "", "only those rows of one query that have each of these `WORDS`")
	chosen := map[string]*[]string{}
	for _, variable := range catalog.Variables() {
		usage := "only the " + variable.Name + " with this `NAME`"
		if variable.Multi {
			usage += "; repeat it for several"
		}
		if variable.ByLink {
			usage = "only this `VALUE` of “" + variable.Title + "”, in the queries that have it"
		}
		chosen[variable.Name] = cmd.Flags().StringArray(strings.ReplaceAll(variable.Name, "_", "-"), nil, usage)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if format.isDigest() && len(args) > 0 {
			return fmt.Errorf("--format %s writes the digest, which takes no names; leave out %q, or choose table, json or csv", format.Format, args[0])
		}
		wanted, err := report.New(args)
		if err != nil {
			return err
		}
		if *limit < 0 {
			return errors.New("--limit must be a positive number")
		}
		now := time.Now()
		selection := catalog.Selection{From: flags.Since.InUTC(now), To: until.InUTC(now), Limit: *limit, Values: map[string][]string{}}
		for name, values := range chosen {
			selection.Values[name] = *values
		}
		if view != (catalog.TableView{}) {
			if len(args) != 1 {
				return errors.New("--sort and --search need the name of one query")
			}
			selection.Tables = map[string]catalog.TableView{args[0]: view}
		}
		if err := selection.Validate(); err != nil {
			return err
		}
		db, err := flags.openStore(cmd.Context(), *dsn)
		if err != nil {
			return err
		}
		defer db.Close()
		if format.isDigest() {
			return printDigest(cmd.Context(), db, selection, now, format.Format, cmd.OutOrStdout())
		}
		return wanted.Print(cmd.Context(), db, selection, format.Format, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}
