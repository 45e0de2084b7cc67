package collect

import (
	"errors"
	"fmt"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/programs"
	"github.com/skilltail/skilltail/cmd/internal/service"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/judge/transcript"
	"github.com/skilltail/skilltail/parser/agents"
)

// CheckVariables refuses settings in variables, which a service would not have.
func CheckVariables() error {
	if names := config.Variables(); len(names) > 0 {
		return fmt.Errorf("the service would not see %s; unset the variables, and use the config file or flags",
			strings.Join(names, ", "))
	}
	return nil
}

// CheckConfig reports a value in the file that the collector would refuse.
func CheckConfig(file *config.File) error {
	cmd, _ := untyped()
	return file.Apply(cmd.Flags())
}

// UnitFor returns the service that collects as a config file says.
func UnitFor(configFile string) (service.Unit, error) {
	cmd, settings := untyped()
	*settings.configFile = configFile
	return settings.Unit(cmd)
}

// untyped returns the settings of a command line that has no flags.
func untyped() (*cobra.Command, *Settings) {
	cmd, shared := new(cobra.Command), new(cli.Flags)
	shared.AddTo(cmd)
	cmd.Flags().AddFlagSet(cmd.PersistentFlags())
	return cmd, AddSettings(cmd, shared)
}

// Unit returns the service that collects with these settings.
func (f *Settings) Unit(cmd *cobra.Command) (unit service.Unit, err error) {
	// Check the settings now, since nobody watches a service start.
	if err := CheckVariables(); err != nil {
		return unit, err
	}
	if cmd.Flags().Changed("nats") && strings.Contains(f.nats.URL, "@") {
		return unit, errors.New("others could read the password in --nats from the service's command line; " +
			"use --creds, or put the URL in the config file")
	}
	collecting, err := f.resolve(cmd)
	if err == nil {
		_, err = f.nats.Options()
	}
	if err != nil {
		return unit, err
	}

	// Run the small program where it is installed, as it costs less when idle.
	self, err := programs.Self()
	if err != nil {
		return unit, err
	}
	unit.Command = []string{self, "collect"}
	if small := programs.Companion(self, ProgramName); small != "" {
		unit.Command = []string{small}
	}
	unit.Command = append(unit.Command, config.Arguments(cmd.Flags())...)

	// The default folders depend on variables that a service may not have.
	if f.file.Found {
		unit.Command = append(unit.Command, "--config="+f.file.Name)
	}
	if f.shared.Data == "" {
		unit.Command = append(unit.Command, "--data="+collecting.DataDir)
	}
	unit.Environment = agentVariables(f.host)
	unit.LogFile = filepath.Join(collecting.DataDir, "collect.log")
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
