package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/bus/invite"
)

func newInviteListCommand(shared *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens, and how far each is used", Args: cobra.NoArgs}
	flags := addAdminFlags(cmd, shared)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		admin, err := flags.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		invites, err := admin.Invites(cmd.Context())
		if err != nil {
			return err
		}
		grid := &output.Grid{Columns: []string{"id", "state", "team", "ephemeral", "used", "uses", "created", "expires"}}
		for _, i := range invites {
			var used, uses any
			if !i.Ephemeral {
				used, uses = i.Used, i.Uses
			}
			grid.Add(i.ID, i.State(time.Now()), i.Team, i.Ephemeral, used, uses, i.Created, i.Expires)
		}
		return grid.Write(cmd.OutOrStdout(), shared.Format)
	}
	return cmd
}

func newInviteMachinesCommand(shared *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "machines [ID]", Short: "List the enrolled machines, or those that one token admitted", Args: cobra.MaximumNArgs(1)}
	flags := addAdminFlags(cmd, shared)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		admin, err := flags.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		var only string
		if len(args) == 1 {
			found, err := admin.FindInvite(cmd.Context(), tokenID(args[0]))
			if err != nil {
				return err
			}
			only = found.ID
		}
		enrolments, err := admin.Enrolments(cmd.Context())
		if err != nil {
			return err
		}
		grid := &output.Grid{Columns: []string{"collector", "team", "token", "since", "revoked"}}
		for _, e := range enrolments {
			if only == "" || e.Invite == only {
				grid.Add(e.ID, e.Team, e.Invite, e.At.Truncate(time.Second), e.Revoked)
			}
		}
		return grid.Write(cmd.OutOrStdout(), shared.Format)
	}
	return cmd
}

func newInviteRevokeCommand(shared *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke ID",
		Short: "End a token",
		Long: `revoke ends a token, which you name by its id or paste whole. The machines that
have joined with it stay: "skilltail revoke" shuts one out. The credential that
an ephemeral token's runners share ends with it.`,
	}
	flags := addAdminFlags(cmd, shared)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New(`name one token by its id, which "skilltail invite list" shows`)
		}
		admin, err := flags.connect(cmd)
		if err != nil {
			return err
		}
		defer admin.Close()
		revoked, done, err := admin.RevokeInvite(cmd.Context(), tokenID(args[0]))
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		fmt.Fprintf(out, "Revoked token %s %s.\n", revoked.ID, onNodes(done))
		if revoked.Ephemeral {
			fmt.Fprintln(out, "The credential that its runners share is revoked too.")
		} else if revoked.Used > 0 {
			fmt.Fprintf(out, "That does not shut out the %s that it admitted; see \"skilltail invite machines %s\".\n", output.Plural(revoked.Used, "machine"), revoked.ID)
		}
		return warnOfAbsentNodes(cmd, done, "token")
	}
	return cmd
}

// tokenID takes a token's id, or the whole token.
func tokenID(text string) string {
	if token, err := invite.Parse(text); err == nil {
		return token.ID
	}
	return text
}
