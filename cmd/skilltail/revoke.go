package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/desk"
)

var _ = register(newRevokeCommand)

func newRevokeCommand(shared *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke ID",
		Short: "Shut a collector out of the fleet",
		Long: `revoke ends every credential that a collector was given, and closes its
connections. No server needs a restart. Only "skilltail enroll" can give the id
out again, and its data stays until "skilltail erase".

The exit status is 1 if some nodes have stored the revocation and others did
not answer.`,
		Example: "  skilltail revoke laptop-0142\n  skilltail revoke laptop-0142 --keys fleet-keys --nats tls://nats.example.com:4222",
	}
	flags := addAdminFlags(cmd, shared)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one collector: skilltail revoke ID")
		}
		centre, err := flags.centre()
		if err != nil {
			return err
		}
		done, err := desk.Revoke(cmd.Context(), centre, args[0])
		if done.Confirmed == nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Revoked every credential of %s (%d) %s.\n", args[0], done.Credentials, onNodes(done))
		return cmp.Or(err, warnOfAbsentNodes(cmd, done, "collector"))
	}
	return cmd
}

func onNodes(done access.Revocation) string {
	return fmt.Sprintf("on %d of %d nodes: %s", len(done.Confirmed), done.Nodes, safetext.Line(strings.Join(done.Confirmed, ", ")))
}

func warnOfAbsentNodes(cmd *cobra.Command, done access.Revocation, what string) error {
	if len(done.Confirmed) == done.Nodes {
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "The other nodes accept the %s until a few seconds after they rejoin. Run this again then, to confirm.\n", what)
	return cli.ErrFindings
}
