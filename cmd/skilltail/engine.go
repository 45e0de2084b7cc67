package main

import (
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/centre/embedded"
)

var _ = register(newEngineCommand)

func newEngineCommand(*sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:                embedded.EngineCommand,
		Short:              "Run ClickHouse for the process that started this one",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return embedded.RunEngine(args) },
	}
}
