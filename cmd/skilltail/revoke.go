package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/internal/base/safetext"
)

var _ = register(newRevokeCommand)

func newRevokeCommand(*sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke ID --keys DIR --nats URLS",
		Short: "Shut a collector out of the cluster",
		Long: `revoke ends every credential that a collector was given, and closes its
connections. No server needs a restart. The id can be enrolled again, and its
data stays until "skilltail erase".

The exit status is 1 if some nodes have stored the revocation and others did
not answer.`,
		Example: "  skilltail revoke laptop-0142 --keys fleet-keys --nats tls://nats.example.com:4222",
	}
	keysFolder, server := addKeysFlag(cmd), cli.AddNATSServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one collector: skilltail revoke ID")
		}
		keys, err := keysFolder()
		if err != nil {
			return err
		}
		if _, err := server.Options(); err != nil {
			return err
		}
		done, err := keys.Revoke(cmd.Context(), args[0], server.URL, server.CA)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Revoked every credential of %s (%d) on %d of %d nodes: %s.\n",
			args[0], done.Credentials, len(done.Confirmed), done.Nodes, safetext.Line(strings.Join(done.Confirmed, ", ")))
		if len(done.Confirmed) < done.Nodes {
			fmt.Fprintln(cmd.ErrOrStderr(), "The other nodes accept the collector until a few seconds after they rejoin. Run this again then, to confirm.")
			return cli.ErrFindings
		}
		return nil
	}
	return cmd
}
