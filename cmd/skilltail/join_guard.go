package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/hookinstall"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/parser/agents"
)

// checkGuard says what would keep the guard from being installed.
func (j *joining) checkGuard() error {
	host, present, err := j.presentAgents()
	if err != nil {
		return err
	}
	program, err := j.shared.hookProgram()
	faults := []error{err}
	for _, a := range present {
		_, err := hookinstall.Install(host, a, program, agent.HookTarget{Project: host.Home})
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (j *joining) installGuard(cmd *cobra.Command) error {
	_, present, err := j.presentAgents()
	if err != nil {
		return err
	}
	if len(present) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "No agent has a folder in your home yet, so none has the guard. "+
			"Add it with: skilltail hook install AGENT")
		return nil
	}
	// The guard reads the usual config file by itself, and so follows its changes.
	flags := *j.shared
	if !cmd.Flags().Changed("policy") && *j.configFile == "" {
		flags.Policy = ""
	}
	program, err := flags.guardProgram(cmd)
	if err != nil {
		return err
	}
	return hookEdit{installAsStrictly, "the guard is installed in", "the guard is already installed in"}.run(cmd, &flags, nil, program)
}

func (j *joining) presentAgents() (agent.Host, []*agent.Agent, error) {
	host, err := agent.NewHost(j.shared.Root, j.shared.Home)
	if err != nil {
		return host, nil, err
	}
	present, _ := hookinstall.Select(host, agents.All(), nil, agent.HookTarget{Project: host.Home}) // it fails only for none
	return host, present, nil
}

// installAsStrictly is hookinstall.Install, except that a guard that fails closed goes on doing so.
func installAsStrictly(
	host agent.Host, a *agent.Agent, program hookinstall.Program, target agent.HookTarget,
) (*hookinstall.Change, error) {
	change, err := hookinstall.Install(host, a, program, target)
	if err != nil || !change.Drops("--fail-closed") {
		return change, err
	}
	program.Flags, program.FailClosed = append(slices.Clone(program.Flags), "--fail-closed"), true
	return hookinstall.Install(host, a, program, target)
}
