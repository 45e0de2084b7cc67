package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/explain"
	"github.com/skilltail/skilltail/cmd/internal/scanreport"
	"github.com/skilltail/skilltail/internal/base/fault"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/judge/transcript"
)

var _ = register(newExplainCommand)

func newExplainCommand(flags *sharedFlags) *cobra.Command {
	var prompt string
	cmd := &cobra.Command{
		Use:   "explain {SKILL | --prompt TEXT} [DIR]",
		Short: "Show why a skill did or didn't run, and what to do",
		Long: `Explain shows every copy of a skill, which one each agent loads and why, how
the copies differ, what ran lately, the prompts that asked for it, and what to do.

With --prompt it shows which skills a prompt fits, which words decided, and
whether the model is shown their descriptions.

DIR is where a session would start, inside the root. The default is the working
folder, or outside a repository, the latest project that has the skill.`,
		Example: "  skilltail explain deploy\n  skilltail explain deploy ~/work/shop --since 7d\n" +
			`  skilltail explain --prompt "Review my changes"`,
		Args: func(cmd *cobra.Command, args []string) error {
			hasPrompt := cmd.Flags().Changed("prompt")
			switch {
			case hasPrompt && (strings.TrimSpace(prompt) == "" || len(args) > 1):
				return errors.New(`put the whole prompt in quotes, and name no skill: skilltail explain --prompt "TEXT" [DIR]`)
			case !hasPrompt && len(args) == 0:
				return errors.New("name a skill: skilltail explain SKILL; `skilltail doctor` lists them")
			}
			return cobra.MaximumNArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			var warnings fault.Log
			defer warnings.Print(cmd.ErrOrStderr())
			machine, err := flags.machine(warnings.Report)
			if err != nil {
				return err
			}
			if prompt != "" {
				return flags.explainPrompt(cmd, machine, prompt, args)
			}
			return flags.explainSkill(cmd, machine, args[0], args[1:])
		},
	}
	cmd.Flags().StringVar(&prompt, "prompt", "", "show which skills the prompt `TEXT` asks for")
	return cmd
}

func (f *sharedFlags) explainSkill(cmd *cobra.Command, machine *transcript.Machine, name string, dirArgs []string) error {
	dir, err := f.startFolder(machine, dirArgs)
	if err != nil {
		return err
	}
	var quotes explain.Quotes
	if f.Format == output.Table {
		machine.World.Overhear = quotes.Overhear
	}
	history, err := f.scanHistory(cmd, machine, nil)
	if err != nil {
		return err
	}
	defer scanreport.WarnOfBlindSpots(cmd.ErrOrStderr(), history)
	if len(dirArgs) == 0 {
		dir = explain.LikelyDir(machine, name, dir, history.Sessions)
	}
	explanation, err := explain.Explain(machine, name, dir, history.Sessions)
	switch {
	case err != nil:
		return err
	case f.Format == output.JSON:
		return output.WriteJSON(cmd.OutOrStdout(), explanation)
	case f.Format == output.CSV:
		return explanation.WriteCSV(cmd.OutOrStdout())
	}
	return explanation.WriteText(cmd.OutOrStdout(), &quotes)
}

func (f *sharedFlags) explainPrompt(cmd *cobra.Command, machine *transcript.Machine, prompt string, dirArgs []string) error {
	dir, err := f.startFolder(machine, dirArgs)
	if err != nil {
		return err
	}
	history, err := f.scanHistory(cmd, machine, nil)
	if err != nil {
		return err
	}
	trial := explain.TryPrompt(machine, prompt, dir, history.Sessions)
	switch f.Format {
	case output.JSON:
		return output.WriteJSON(cmd.OutOrStdout(), trial)
	case output.CSV:
		return trial.WriteCSV(cmd.OutOrStdout())
	}
	return trial.WriteText(cmd.OutOrStdout())
}

// startFolder returns the folder that an optional DIR argument names. Under
// --root the working folder means nothing, so the default there is the home.
func (f *sharedFlags) startFolder(machine *transcript.Machine, args []string) (string, error) {
	dir := f.HostPath(".")
	if len(args) > 0 {
		dir = f.HostPath(args[0])
	} else if f.Root != "" {
		dir = machine.Host.Home
	}
	if !machine.Host.Disk.IsDir(dir) {
		return "", fmt.Errorf("%q is not a folder; name the project's folder, which with --root is a path inside the root", dir)
	}
	return dir, nil
}
