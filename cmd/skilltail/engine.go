package main

import (
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/footprint"
	"github.com/skilltail/skilltail/internal/centre/embedded"
)

var _ = register(newEngineCommand)

func newEngineCommand(*sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:                embedded.EngineCommand,
		Short:              "Run ClickHouse for the process that started this one",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			go footprint.TrimWhenQuiet(cmd.Context())
			return embedded.RunEngine(args)
		},
	}
}
