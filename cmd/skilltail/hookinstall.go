package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/hookinstall"
	"github.com/skilltail/skilltail/cmd/internal/programs"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/judge/skills"
	"github.com/skilltail/skilltail/parser/agents"
)

// hookEdit is what differs between installing and uninstalling.
type hookEdit struct {
	plan           func(agent.Host, *agent.Agent, hookinstall.Program, agent.HookTarget) (*hookinstall.Change, error)
	done, needless string
}

func newHookInstallCommands(flags *sharedFlags) []*cobra.Command {
	install := &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Add the guard to agents' settings (default: every agent with a folder in your home)",
	}
	uninstall := &cobra.Command{Use: "uninstall [AGENT...]", Short: "Take the guard out of agents' settings"}
	failClosed := install.Flags().Bool("fail-closed", false, "have the guard deny a call that the rules can't be checked on")
	install.RunE = func(cmd *cobra.Command, names []string) error {
		program, err := flags.guardProgram(cmd)
		if err != nil {
			return err
		}
		if *failClosed {
			program.Flags, program.FailClosed = append(program.Flags, "--fail-closed"), true
		}
		return hookEdit{hookinstall.Install, "installed in", "already installed in"}.run(cmd, flags, names, program)
	}
	uninstall.RunE = func(cmd *cobra.Command, names []string) error {
		binary, err := programs.Self()
		if err != nil {
			return err
		}
		program := hookinstall.Program{Binary: binary}
		return hookEdit{hookinstall.Uninstall, "removed from", "not installed in"}.run(cmd, flags, names, program)
	}
	commands := []*cobra.Command{install, uninstall}
	for _, cmd := range commands {
		cmd.Flags().Bool("dry-run", false, "print a diff, and write nothing")
		cmd.Flags().String("project", "", "edit the shared settings of the project in `DIR`, and not yours")
		cmd.Flags().Bool("managed", false, "edit the machine's managed settings, and not yours")
		cmd.MarkFlagsMutuallyExclusive("project", "managed")
	}
	return commands
}

func (e hookEdit) run(cmd *cobra.Command, flags *sharedFlags, names []string, program hookinstall.Program) error {
	host, err := agent.NewHost(flags.Root, flags.Home)
	if err != nil {
		return err
	}
	target, err := flags.hookTarget(cmd, host)
	if err != nil {
		return err
	}
	chosen, err := hookinstall.Select(host, agents.All(), names, target)
	if err != nil {
		return err
	}

	// Plan every change first, so that one bad file leaves them all alone.
	changes, faults := make([]*hookinstall.Change, len(chosen)), make([]error, len(chosen))
	for i, a := range chosen {
		changes[i], faults[i] = e.plan(host, a, program, target)
	}
	if err := errors.Join(faults...); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}

	// Show or apply each.
	dryRun, _ := cmd.Flags().GetBool("dry-run")
	for i, change := range changes {
		for _, obstacle := range change.Obstacles {
			cmd.PrintErrf("warning: %s will not run the guard: %s\n", chosen[i].Title, safetext.Line(obstacle))
		}
		outcome := e.done
		switch {
		case !change.Needed():
			outcome = e.needless
		case dryRun:
			diff, err := change.Diff()
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), diff)
			continue
		}
		if err := change.Apply(); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s %s\n", chosen[i].Title, outcome, safetext.Line(change.File))
		if change.Notice != "" {
			cmd.PrintErrln(change.Notice)
		}
	}
	return nil
}

// hookTarget returns the settings that the flags choose. With no --project, those
// of the working folder's repository are still searched for obstacles.
func (f *sharedFlags) hookTarget(cmd *cobra.Command, host agent.Host) (agent.HookTarget, error) {
	if cmd.Flags().Changed("project") {
		typed, _ := cmd.Flags().GetString("project")
		dir := f.HostPath(typed)
		if typed == "" || !host.Disk.IsDir(dir) {
			return agent.HookTarget{}, fmt.Errorf(
				"--project %q: no such folder; give the project's folder, as seen from inside any --root", typed)
		}
		return agent.HookTarget{Scope: agent.ProjectHooks, Project: dir}, nil
	}
	target := agent.HookTarget{Project: host.Home}
	if f.Root == "" {
		here := f.HostPath(".")
		target.Project = cmp.Or(skills.NewFinder(host, nil, func(fault.Fault) {}).Repo(here).Root, here)
	}
	if managed, _ := cmd.Flags().GetBool("managed"); managed {
		target.Scope = agent.ManagedHooks
	}
	return target, nil
}

// guardProgram is hookProgram for installing: it follows the policy, and prints warnings.
func (f *sharedFlags) guardProgram(cmd *cobra.Command) (hookinstall.Program, error) {
	program, err := f.hookProgram()
	if err != nil {
		return program, err
	}
	// Once the program is gone nothing can read the policy, so the entry must know already.
	var warnings fault.Log
	machine, err := f.machine(warnings.Report)
	if err != nil {
		return program, err
	}
	program.FailClosed = machine.Policies.For("").FailClosed
	warnings.Print(cmd.ErrOrStderr())
	if strings.Contains(filepath.ToSlash(program.File()), "/go-build") {
		cmd.PrintErrln(`warning: this binary is a temporary one from "go run"; build skilltail, and install the hook again`)
	}
	return program, nil
}

// hookProgram returns the guard's program, with the shared flags that it must keep.
func (f *sharedFlags) hookProgram() (program hookinstall.Program, err error) {
	if _, err := os.Stat(f.Policy); f.Policy != "" && err != nil {
		return program, fmt.Errorf("--policy: %w; give a file that the hook can read", err)
	}
	for _, flag := range [][2]string{{"--data", f.Data}, {"--policy", f.Policy}} {
		if flag[1] == "" {
			continue
		}
		abs, err := filepath.Abs(flag[1])
		if err != nil {
			return program, err
		}
		program.Flags = append(program.Flags, flag[0], abs)
	}
	program.Binary, err = programs.Self()
	if err != nil {
		return program, err
	}
	program.Hook = programs.Companion(program.Binary, hookinstall.HookName)
	return program, nil
}
