package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/status"
	"github.com/skilltail/skilltail/internal/base/disk"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/pushed"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/desk"
	"github.com/skilltail/skilltail/internal/judge/policy"
)

const (
	maxNoteBytes = 500
	arrivesSoon  = "Connected machines have it within a minute."
)

var _ = register(newPolicyCommand)

func newPolicyCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Push the organisation's policy to every machine, or roll it back",
		Long: `The centre holds one policy for everyone, and one for each team. A machine gets
both within a minute, keeps them on disk, and enforces them offline. The team's
is laid over everyone's, and both over the machine's own files.

These commands need the fleet's keys: run them where "up --fleet" runs, or give
--keys for a cluster. Only "policy show --here" works on any machine.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPolicyPush(flags), newPolicyShow(flags), newPolicyHistory(flags), newPolicyRollback(flags))
	return cmd
}

// policyFlags says which centre a policy command is for, and whose policy.
type policyFlags struct {
	admin      *adminFlags
	team, note string
}

func addPolicyFlags(cmd *cobra.Command, shared *sharedFlags, teamHelp string) *policyFlags {
	f := &policyFlags{admin: addAdminFlags(cmd, shared)}
	cmd.Flags().StringVar(&f.team, "team", "", teamHelp)
	return f
}

func (f *policyFlags) addNote(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.note, "note", "", "`TEXT` for the history, such as a commit or a reason; machines don't get it")
}

func (f *policyFlags) connect(cmd *cobra.Command) (*desk.Admin, error) {
	if err := desk.CheckTeam(f.team); err != nil {
		return nil, fmt.Errorf("--team: %w", err)
	}
	switch {
	case f.team == "" && cmd.Flags().Changed("team"):
		// An unset variable in a script must not reach the whole fleet.
		return nil, errors.New("--team is empty; name a team, or leave the flag out to mean everyone")
	case len(f.note) > maxNoteBytes:
		return nil, fmt.Errorf("--note is over %d bytes; shorten it", maxNoteBytes)
	}
	return f.admin.connect(cmd)
}

func newPolicyPush(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push FILE",
		Short: "Check a policy, and make it the one in force",
		Long: `Check FILE, and make it the policy for everyone or for one team. It replaces
the last one as a whole. Pushing the same text again changes nothing.

Try it first on a machine with history: skilltail scan --policy FILE`,
		Example: `  skilltail policy push policy.yaml
  skilltail policy push payments.yaml --team payments --note "Guard deploy"`,
		Args: cobra.ExactArgs(1),
	}
	f := addPolicyFlags(cmd, flags, "push for the machines that were enrolled in the team `NAME` (default: everyone)")
	f.addNote(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "only check the file, which needs no keys")
	allowEmpty := cmd.Flags().Bool("allow-empty", false, "push a file that declares nothing, which lifts the policy")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		parsed, err := readPolicyToPush(args[0])
		if err == nil && status.Summary(parsed) == "" && !*allowEmpty {
			err = fmt.Errorf("%s declares nothing, and would lift the policy; if you mean that, add --allow-empty", args[0])
		}
		if err != nil {
			return fmt.Errorf("%w\nNothing was pushed", err)
		}
		if *dryRun {
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid. Nothing was pushed.\n", safetext.Line(args[0]))
			return nil
		}
		admin, err := f.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		revision, changed, err := admin.PushPolicy(cmd.Context(), f.team, parsed.Text, f.note, time.Now())
		if err != nil {
			return err
		}
		f.warnOfUnknownTeam(cmd, admin)
		if !changed {
			return printRevision(cmd, flags, revision, "Nothing has changed: this is %s.", status.Name(revision.Version))
		}
		return printRevision(cmd, flags, revision, "Pushed %s.\n%s", status.Name(revision.Version), arrivesSoon)
	}
	return cmd
}

func readPolicyToPush(name string) (*policy.Policy, error) {
	data, err := disk.ReadLocal(name, policy.MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, disk.Cause(err))
	}
	parsed, err := policy.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if err := desk.CheckPolicySize(parsed.Text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}

func (f *policyFlags) warnOfUnknownTeam(cmd *cobra.Command, admin *desk.Admin) {
	if f.team == "" {
		return
	}
	enrolments, err := admin.Enrolments(cmd.Context())
	inTeam := func(e desk.Enrolment) bool { return e.Team == f.team }
	if err == nil && !slices.ContainsFunc(enrolments, inTeam) {
		cmd.PrintErrf("warning: no machine is enrolled in the team %q yet; it must be spelt as in \"skilltail invite --team\"\n", f.team)
	}
}

func printRevision(cmd *cobra.Command, flags *sharedFlags, revision desk.Revision, format string, args ...any) error {
	if flags.Format == output.JSON {
		return output.WriteJSON(cmd.OutOrStdout(), withDigest(revision))
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
	return err
}

type shownRevision struct {
	desk.Revision
	Digest string `json:"digest"`
}

func withDigest(revision desk.Revision) shownRevision {
	return shownRevision{revision, revision.Digest()}
}

func newPolicyRollback(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback",
		Short: "Undo the last push",
		Long: `Go back to the policy that was in force before the last push. Each further
rollback undoes one more push. Undoing the first leaves no policy, and lifts its
guard. A rollback is a new version in the history, so nothing is lost.`,
		Args: cobra.NoArgs,
	}
	f := addPolicyFlags(cmd, flags, "roll back the policy of the team `NAME` (default: everyone's)")
	f.addNote(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		admin, err := f.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		revision, err := admin.RollBackPolicy(cmd.Context(), f.team, f.note, time.Now())
		if err != nil {
			return err
		}
		if revision.Text == "" {
			return printRevision(cmd, flags, revision, "Rolled back: there is now no policy for %s.\nConnected machines lift it within a minute.",
				revision.Audience())
		}
		return printRevision(cmd, flags, revision, "Rolled back to the text of version %d, as %s.\n%s",
			revision.Restores, status.Name(revision.Version), arrivesSoon)
	}
	return cmd
}

func newPolicyShow(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show",
		Short: "Print the policy in force, or an earlier version",
		Long: `Print a policy as it was pushed. Which version it is goes to stderr, so the
output can be edited and pushed again.`,
		Args: cobra.NoArgs,
	}
	f := addPolicyFlags(cmd, flags, "show the policy of the team `NAME` (default: everyone's)")
	number := cmd.Flags().Int("version", 0, "show version `N` (default: the newest)")
	here := cmd.Flags().Bool("here", false, "show what this machine holds, which needs no keys and no network")
	cmd.MarkFlagsMutuallyExclusive("here", "team")
	cmd.MarkFlagsMutuallyExclusive("here", "version")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if flags.Format == output.CSV {
			return errors.New("a policy is not a table of rows; use --format table or json")
		}
		if *here {
			return showHeldPolicy(cmd, flags)
		}
		admin, err := f.connect(cmd)
		if err != nil {
			return fmt.Errorf("%w\nTo see the policy on this machine, add --here", err)
		}
		defer admin.Close()
		revision, err := admin.Policy(cmd.Context(), f.team)
		if err == nil && cmd.Flags().Changed("version") {
			revision, err = admin.PolicyVersion(cmd.Context(), f.team, *number)
		}
		switch {
		case err != nil:
			return err
		case flags.Format == output.JSON:
			return output.WriteJSON(cmd.OutOrStdout(), withDigest(revision))
		case revision.Text == "":
			cmd.PrintErrf("There is no policy for %s.\n", revision.Audience())
			return nil
		}
		return printPolicy(cmd, revision.Version)
	}
	return cmd
}

func showHeldPolicy(cmd *cobra.Command, flags *sharedFlags) error {
	held, err := policy.ReadHeld(config.PushedPolicyDir(flags.Data))
	if err != nil {
		return err
	}
	if flags.Format == output.JSON {
		return output.WriteJSON(cmd.OutOrStdout(), held.Set)
	}
	if held.Digest() == "" {
		cmd.PrintErrln("This machine holds no pushed policy.")
	}
	for i, version := range held.InForce() {
		if i > 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "\n---")
		}
		if err := printPolicy(cmd, version); err != nil {
			return err
		}
	}
	return nil
}

// printPolicy prints the text byte for byte. The parser has refused control characters.
func printPolicy(cmd *cobra.Command, version pushed.Version) error {
	cmd.PrintErrf("# %s, from %s\n", status.Name(version), version.At.Local().Format(time.DateTime))
	_, err := io.WriteString(cmd.OutOrStdout(), version.Text)
	return err
}

func newPolicyHistory(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history",
		Short: "List every push and rollback",
		Args:  cobra.NoArgs,
	}
	f := addPolicyFlags(cmd, flags, "list only those for the team `NAME` (default: all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		admin, err := f.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		audiences := []string{f.team}
		if f.team == "" {
			teams, err := admin.PolicyTeams(cmd.Context())
			if err != nil {
				return err
			}
			audiences = append(audiences, slices.Sorted(slices.Values(teams))...)
		}
		history := []shownRevision{}
		for _, team := range audiences {
			revisions, err := admin.PolicyHistory(cmd.Context(), team)
			if err != nil {
				return err
			}
			for _, revision := range revisions {
				history = append(history, withDigest(revision))
			}
		}
		return printPolicyHistory(cmd, flags.Format, history)
	}
	return cmd
}

func printPolicyHistory(cmd *cobra.Command, format output.Format, history []shownRevision) error {
	if len(history) == 0 && format == output.Table {
		cmd.PrintErrln(`Nothing has been pushed. Start with "skilltail policy push FILE".`)
		return nil
	}
	grid := &output.Grid{Columns: []string{"team", "version", "at", "change", "digest", "current", "note"}}
	for i, revision := range history {
		change := "push"
		if revision.Rollback && revision.Restores == 0 {
			change = "rollback to none"
		} else if revision.Rollback {
			change = fmt.Sprintf("rollback to %d", revision.Restores)
		}
		team := revision.Team
		if team == "" && format == output.Table {
			team = "(everyone)"
		}
		current := i == 0 || history[i-1].Team != revision.Team
		grid.Add(team, revision.Number, revision.At.Truncate(time.Second), change, revision.Digest, current, revision.Note)
	}
	return grid.Write(cmd.OutOrStdout(), format)
}
