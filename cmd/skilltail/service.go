package main

import (
	"errors"
	"fmt"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/programs"
	"github.com/skilltail/skilltail/cmd/internal/service"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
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
config file at each start. Run this again to restart it with new settings.`,
		Args: cobra.NoArgs,
	}
	daemon := addDaemonFlags(cmd, flags)
	dryRun := cmd.Flags().Bool("dry-run", false, "print the service's file, and install nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		unit, err := daemon.unit(cmd)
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
		fmt.Fprintf(cmd.OutOrStdout(), "The collector is installed and started. Check it with: skilltail status%s\n", flags.dataArgument())
		return nil
	}
	return cmd
}

// unit checks the settings now, since nobody watches a service start.
func (f *daemonFlags) unit(cmd *cobra.Command) (unit service.Unit, err error) {
	if names := config.Variables(); len(names) > 0 {
		return unit, fmt.Errorf("the service would not see %s; unset the variables, and use the config file or flags", strings.Join(names, ", "))
	}
	if cmd.Flags().Changed("nats") && strings.Contains(f.nats.url, "@") {
		return unit, errors.New("others could read the password in --nats from the service's command line; use --creds, or put the URL in the config file")
	}
	collecting, err := f.resolve(cmd)
	if err == nil {
		_, err = f.nats.options()
	}
	if err != nil {
		return unit, err
	}
	program, err := programs.Self()
	if err != nil {
		return unit, err
	}
	unit.Command = append([]string{program, "collect"}, config.Arguments(cmd.Flags())...)
	// The default folders depend on variables that a service may not have.
	if f.file.Found {
		unit.Command = append(unit.Command, "--config="+f.file.Name)
	}
	if f.shared.data == "" {
		unit.Command = append(unit.Command, "--data="+collecting.DataDir)
	}
	unit.Environment, unit.LogFile = agentVariables(f.host), filepath.Join(collecting.DataDir, "collect.log")
	if account, err := user.Current(); err == nil {
		unit.User = account.Username
	}
	return unit, nil
}

// agentVariables returns the variables that move agents' transcripts, such as
// CODEX_HOME, as they are now.
func agentVariables(host agent.Host) map[string]string {
	found, getenv := map[string]string{}, host.Getenv
	host.Getenv = func(name string) string {
		value := getenv(name)
		if value != "" {
			found[name] = value
		}
		return value
	}
	transcript.Trees(host, agents.All())
	return found
}
