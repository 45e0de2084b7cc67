package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/collect"
	"github.com/skilltail/skilltail/cmd/internal/join"
	"github.com/skilltail/skilltail/cmd/internal/status"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

// fetchFirstPolicy gives the guard its policy before any collector has run, as a
// CI runner needs. The machine has joined whatever comes of it.
func fetchFirstPolicy(cmd *cobra.Command, plan *join.Plan) {
	held, err := collect.FetchPolicy(cmd.Context(), plan.DataDir, plan.Centre())
	for _, version := range held.InForce() {
		fmt.Fprintf(cmd.OutOrStdout(), "The policy in force is %s.\n", status.Name(version))
	}
	if err != nil {
		cmd.PrintErrln("warning: the centre's policy is not in force here yet, and the collector will ask again:", safetext.Line(err.Error()))
	}
}
