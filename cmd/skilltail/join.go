package main

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/collect"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/join"
	"github.com/skilltail/skilltail/cmd/internal/service"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/bus/invite"
)

var _ = register(newJoinCommand)

// joining holds the flags of "join".
type joining struct {
	shared            *sharedFlags
	configFile        *string
	tokenFile, creds  string
	repos             config.Repos
	noService, noHook bool
	leave, dryRun     bool
	wait              time.Duration
}

func newJoinCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "join [TOKEN]",
		Short: "Join a fleet: get a credential, and install the collector's service and the guard",
		Long: `Say what this machine will send, get a credential with the token from
"skilltail invite", write the config file, and install the collector's service
and the guard. It asks no questions, and is safe to repeat.

To keep the token out of the process list, give it with --file, on stdin, or in
SKILLTAIL_JOIN_TOKEN. Settings given here, such as --exclude and --data, are
added to the config file.

An ephemeral token, for CI runners and containers, installs no service. Run
"skilltail collect --once" when the agent has finished.`,
		Example: `  skilltail join TOKEN --exclude '~/private'
  skilltail join --file token.txt --dry-run`,
	}
	j := &joining{shared: flags, configFile: collect.AddConfigFlag(cmd)}
	set := cmd.Flags()
	set.StringVar(&j.tokenFile, "file", "", "read the token from `FILE`")
	set.BoolVar(&j.noService, "no-service", false, `install no service; run "skilltail collect" yourself`)
	set.BoolVar(&j.noHook, "no-hook", false, "don't add the guard to agents' settings")
	set.BoolVar(&j.leave, "switch", false, "leave the centre that this machine sends to now")
	set.BoolVar(&j.dryRun, "dry-run", false, "say what would be sent, and change nothing")
	set.DurationVar(&j.wait, "wait", 10*time.Second, "keep trying an unreachable centre for this `TIME`")
	set.Var(&j.repos.Include, "include", "send only repositories that match, such as github.com/acme or ~/work (repeatable)")
	set.Var(&j.repos.Exclude, "exclude", "send nothing of repositories that match (repeatable)")
	set.String("machine", "", "send `NAME` in place of the machine's pseudonym")
	set.StringVar(&j.creds, "creds", "", "the `FILE` that this machine has from \"skilltail enroll\", if the config file lacks it")
	cmd.RunE = j.run
	return cmd
}

func (j *joining) run(cmd *cobra.Command, args []string) error {
	out := cmd.OutOrStdout()
	token, err := join.ReadToken(cmd.Context(), args, j.tokenFile, cmd.InOrStdin())
	if err != nil {
		return err
	}
	j.noService = j.noService || token.Ephemeral

	// Find whatever would stop a later step, while nothing is changed and no use is spent.
	plan, err := j.plan(cmd, token)
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	plan.Describe(out)
	if err := j.checkInstalls(cmd); err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	if j.dryRun {
		fmt.Fprintln(out, `Nothing was changed, and the centre was not asked. "skilltail collect --dry-run" prints the events themselves.`)
		return nil
	}

	member, err := plan.Apply(cmd.Context(), j.wait)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Joined as %s. The settings are in %s.\n", safetext.Line(member.ID), safetext.Line(plan.Config.Name))
	for _, note := range member.Notes {
		fmt.Fprintln(out, safetext.Line(note))
	}

	fetchFirstPolicy(cmd, plan)

	// Neither of these needs the other, so one's failure doesn't stop it.
	var guardErr error
	if !j.noHook {
		guardErr = j.installGuard(cmd)
	}
	if err := errors.Join(guardErr, j.startCollector(cmd, plan)); err != nil {
		return fmt.Errorf("%w\nThe machine has its credential. Mend that and run this again, which takes no further use of the token", err)
	}
	return nil
}

func (j *joining) plan(cmd *cobra.Command, token invite.Token) (*join.Plan, error) {
	file, err := config.LoadOrNew(*j.configFile)
	if err != nil {
		return nil, err
	}
	if err := collect.CheckConfig(file); err != nil {
		return nil, err
	}
	if err := file.Apply(cmd.Flags()); err != nil {
		return nil, err
	}
	collecting, err := j.shared.CollectorConfig(nil)
	if err != nil {
		return nil, err
	}
	host, err := agent.NewHost(collecting.Root, collecting.Home)
	if err != nil {
		return nil, err
	}
	if _, err := file.Agents(host); err != nil {
		return nil, err
	}
	return join.NewPlan(join.Request{
		Token: token, DataDir: collecting.DataDir, Config: file, Typed: config.Typed(cmd.Flags()), Creds: j.creds, Switch: j.leave,
	})
}

func (j *joining) checkInstalls(cmd *cobra.Command) error {
	if !j.noService {
		if err := service.Available(cmd.Context()); err != nil {
			return fmt.Errorf("the collector's service can't be installed: %w\n"+
				`Run this in the user's own login. Or add --no-service, and have your own supervisor run "skilltail collect"`, err)
		}
		if err := collect.CheckVariables(); err != nil {
			return err
		}
	}
	if !j.noHook {
		if err := j.checkGuard(); err != nil {
			return fmt.Errorf("the guard can't be installed: %w\nTo join without it, add --no-hook", err)
		}
	}
	return nil
}

// startCollector installs the service, or else says what to run.
func (j *joining) startCollector(cmd *cobra.Command, plan *join.Plan) error {
	out, configArgument := cmd.OutOrStdout(), ""
	if *j.configFile != "" {
		configArgument = " --config " + safetext.Argument(plan.Config.Name, "FILE")
	}
	switch {
	case plan.Token.Ephemeral:
		fmt.Fprintf(out, "When the agent has finished, send its sessions with: skilltail collect --once%s\n", configArgument)
		return nil
	case j.noService:
		fmt.Fprintf(out, "No service was installed. To send events, start or restart: skilltail collect%s\n", configArgument)
		return nil
	}
	unit, err := collect.UnitFor(plan.Config.Name)
	if err == nil {
		err = service.Install(cmd.Context(), unit)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The collector is installed and started. Check it with: skilltail status%s\n", configArgument)
	fmt.Fprint(out, service.Caveat(runtime.GOOS))
	return nil
}
