package main

import (
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/compare"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

var _ = register(newCompareCommand)

func newCompareCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare --by period|version|model|agent|rival|guard|reminder",
		Short: "Show whether a change helped, with 95% intervals",
		Long: `Compare two groups of sessions, from a running "skilltail up" or from --clickhouse.

It gives B less A, in percentage points, for use of the intended skill,
substitution, neither used and fidelity. The 95% intervals allow for one
machine's sessions being alike. An observed difference is not proof of cause.

  --by period    before --at, and from then on
  --by version   two versions of one --skill; the start of a digest is enough
  --by model     two models; with only two, --a and --b may be left out
  --by agent     two agents, likewise
  --by rival     declared contests without, and with, a rival installed
  --by guard     off, and on; a side may also be warn, ask or deny
  --by reminder  sessions without, and with, a reminder of the intended skill` + localDates,
		Example: `  skilltail compare --by period --at 7d --since 14d --skill deploy
  skilltail compare --by version --skill deploy --a 3f9c --b a71e
  skilltail compare --by guard --b deny --format json`,
		Args: cobra.NoArgs,
	}
	var (
		request   compare.Request
		at, until cli.When
	)
	set := cmd.Flags()
	set.StringVar(&request.By, "by", "", "`WHAT` differs between the sides: period, version, model, agent, rival, guard or reminder")
	set.StringVar(&request.A, "a", "", "the baseline's `NAME`")
	set.StringVar(&request.B, "b", "", "the other side's `NAME`")
	set.Var(&at, "at", "the date or age at which the second period starts")
	set.Var(&until, "until", "only sessions started before a date or an age")
	dsn := addClickHouseFlag(cmd)
	chosen := map[string]*[]string{}
	for _, variable := range catalog.Variables() {
		if variable.Multi {
			chosen[variable.Name] = set.StringArray(variable.Name, nil, "only the "+variable.Name+" with this `NAME`; repeat it for several")
		}
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		request.At = at.Time
		request.Selection = catalog.Selection{From: flags.Since.Time, To: until.Time, Values: map[string][]string{}}
		for name, values := range chosen {
			request.Selection.Values[name] = *values
		}
		if err := request.Validate(); err != nil {
			return err
		}
		db, err := flags.openStore(cmd.Context(), *dsn)
		if err != nil {
			return err
		}
		defer db.Close()
		comparison, err := compare.Run(cmd.Context(), db, request)
		if err != nil {
			return err
		}
		return comparison.Print(flags.Format, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}
