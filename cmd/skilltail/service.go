package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/collect"
	"github.com/skilltail/skilltail/cmd/internal/service"
)

var _ = register(newServiceCommand)

func newServiceCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "service", Short: "Run the collector from every login", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(newServiceInstallCommand(flags), &cobra.Command{
		Use:   "uninstall",
		Short: "Stop the collector's service and remove it; its data stays",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return service.Uninstall(cmd.Context()) },
	})
	return cmd
}

func newServiceInstallCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install",
		Short: `Install "skilltail collect" as your user's service, and start it`,
		Long: `Install "skilltail collect" as a systemd user unit, a launchd agent or a Windows
logon task, and start it. The service gets the flags given here, and reads the
config file at each start. Run this again to restart it with new settings.

Where the program skilltail-collect is installed, the service runs that. It does
the same, and costs less when idle.`,
		Args: cobra.NoArgs,
	}
	daemon := collect.AddSettings(cmd, &flags.Flags)
	dryRun := cmd.Flags().Bool("dry-run", false, "print the service's file, and install nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		unit, err := daemon.Unit(cmd)
		if err != nil {
			return err
		}
		if *dryRun {
			text, err := unit.Text(runtime.GOOS)
			fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		}
		if err := service.Install(cmd.Context(), unit); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The collector is installed and started. Check it with: skilltail status%s\n",
			flags.dataArgument())
		fmt.Fprint(cmd.OutOrStdout(), service.Caveat(runtime.GOOS))
		return nil
	}
	return cmd
}
