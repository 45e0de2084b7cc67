package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/bus/invite"
	"github.com/skilltail/skilltail/internal/centre/desk"
)

var _ = register(newInviteCommand)

func newInviteCommand(shared *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "invite",
		Short: "Make a token with which machines join the fleet",
		Long: `invite prints a token for "skilltail join". It holds the centre's addresses and
authority, and lets its holder enrol a machine and do nothing else. It is a
secret, and is shown only once.

Run it where "skilltail up --fleet" runs, or name a cluster with --keys and
--nats. The keys folder remembers a cluster's addresses for next time.

With --ephemeral, any number of CI runners or containers join as one collector.
Their sessions count, and they are not listed as machines.`,
		Example: `  skilltail invite --team payments --uses 20
  skilltail invite --ephemeral --expires 90d
  skilltail invite --keys fleet-keys --nats tls://nats.example.com:4222 --nats-ca ca.crt`,
		Args: cobra.NoArgs,
	}
	var terms desk.Terms
	var lifetime string
	flags, set := addAdminFlags(cmd, shared), cmd.Flags()
	set.StringVar(&terms.Team, "team", "", "put the machines in the team `NAME`, whose policy they get")
	set.IntVar(&terms.Uses, "uses", 1, "admit up to `N` machines")
	set.StringVar(&lifetime, "expires", "7d", "admit machines for this `TIME`, such as 12h or 30d")
	set.BoolVar(&terms.Ephemeral, "ephemeral", false, "admit any number of CI runners or containers, which share one credential")
	set.StringVar(&terms.URLs, "address", "", "the `URLS` at which the machines reach NATS, if not those of --nats")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		lasts, err := parseLifetime(lifetime)
		switch {
		case err != nil:
			return err
		case terms.Ephemeral && set.Changed("uses"):
			return errors.New("an --ephemeral token has no limit on its uses; leave --uses out")
		case terms.Uses < 1:
			return errors.New("--uses: write how many machines may join, at least 1")
		case terms.Ephemeral:
			terms.Uses = 0
		}
		if err := desk.CheckTeam(terms.Team); err != nil {
			return fmt.Errorf("--team: %w", err)
		}
		if err := bus.CheckURL(terms.URLs); err != nil && terms.URLs != "" {
			return fmt.Errorf("--address: %w", err)
		}
		admin, err := flags.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		terms.Expires = time.Now().Add(lasts)
		token, err := admin.Invite(cmd.Context(), terms)
		if err != nil {
			return err
		}
		if err := printToken(cmd.OutOrStdout(), shared.Format, token); err != nil {
			return err
		}
		describeToken(cmd.ErrOrStderr(), token, terms.Uses)
		if !admin.DeskAnswers(cmd.Context()) {
			fmt.Fprintln(cmd.ErrOrStderr(), `Nothing at the centre answers requests to join yet. Start "skilltail ingest" of this release; the token works from then on.`)
		}
		return nil
	}
	cmd.AddCommand(newInviteListCommand(shared), newInviteMachinesCommand(shared), newInviteRevokeCommand(shared))
	return cmd
}

func parseLifetime(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	lasts, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		lasts = time.Duration(days) * day
	}
	if err != nil || lasts < time.Second || lasts > 3650*day {
		return 0, fmt.Errorf("--expires %q: write a time such as 30m, 12h or 30d, up to 3650d", text)
	}
	return lasts, nil
}

func printToken(w io.Writer, format output.Format, token invite.Token) error {
	text, err := token.Encode()
	if err != nil {
		return err
	}
	if format == output.JSON {
		return output.WriteJSON(w, map[string]any{"token": text, "id": token.ID, "expires": token.Expires})
	}
	_, err = fmt.Fprintln(w, text)
	return err
}

func describeToken(w io.Writer, token invite.Token, uses int) {
	whom := output.Plural(uses, "machine")
	if token.Ephemeral {
		whom = "any number of runners"
	}
	if token.Team != "" {
		whom += " of the team " + token.Team
	}
	fmt.Fprintf(w, "\nToken %s admits %s at %s until %s.\nKeep it secret. On each, run: skilltail join TOKEN\n",
		token.ID, whom, token.URLs, token.Expires.Format("2006-01-02 15:04 MST"))
}
