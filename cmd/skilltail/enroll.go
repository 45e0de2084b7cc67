package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/desk"
)

var _ = register(newEnrollCommand)

func newEnrollCommand(shared *sharedFlags) *cobra.Command {
	var initialise bool
	var out, team string
	cmd := &cobra.Command{
		Use:   "enroll {ID | --init}",
		Short: "Give a collector its credential, or create a fleet's keys",
		Long: `enroll writes a credential with which one collector can send events as itself
and read its policy, and do nothing else. It needs no server, and no server
needs a restart. "skilltail invite" saves you carrying a file to each machine.
In a fleet that has tokens, enroll also tells the centre that the id is taken.

A machine that has run skilltail before has an id, which "skilltail status"
shows: enrol that one. A new machine takes the id of its credential.`,
		Example: `  skilltail enroll --init --keys fleet-keys
  skilltail enroll laptop-0142 --keys fleet-keys --out laptop-0142.creds`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addAdminFlags(cmd, shared)
	cmd.Flags().StringVar(&team, "team", "", "give the collector the policy of the team `NAME`; this needs the centre")
	cmd.Flags().BoolVar(&initialise, "init", false, "create the fleet's keys, the servers' accounts and the ingesters' credential")
	cmd.Flags().StringVar(&out, "out", "", "write the credential to `FILE` (or SKILLTAIL_OUT; default: ID.creds)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case initialise == (len(args) == 1), initialise && (out != "" || team != ""):
			return errors.New("give either a collector's id, or --init without --out and --team")
		case initialise:
			return createKeys(cmd, flags.namedKeys())
		}
		id := args[0]
		file := cmp.Or(out, config.Variable("out"), id+".creds")
		if team != "" {
			return enrollInTeam(cmd, flags, id, team, file)
		}
		return enroll(cmd, flags, id, file)
	}
	return cmd
}

func createKeys(cmd *cobra.Command, keys access.Keys) error {
	if keys == "" {
		return errors.New("name the folder of the fleet's keys with --keys DIR, or set SKILLTAIL_KEYS")
	}
	if err := keys.Init(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "Created the fleet's keys in %s. Keep the folder private, and back it up.\n  %s: put it beside each NATS node's nats.conf\n  %s: give it to \"skilltail ingest --creds\"\n",
		keys, filepath.Join(string(keys), access.ServerConfig), filepath.Join(string(keys), access.IngestCreds))
	return err
}

// enroll succeeds without the centre, and tries it only if the folder knows one.
func enroll(cmd *cobra.Command, flags *adminFlags, id, file string) error {
	centre, err := flags.find()
	if err != nil {
		return err
	}
	if err := writeCredential(cmd, centre.Keys, id, file); err != nil {
		return err
	}
	if known, err := centre.Keys.Centre(); err == nil && known.URLs == "" {
		return nil
	}
	admin, err := flags.connect(cmd)
	if err == nil {
		defer admin.Close()
		err = reserve(cmd, admin, id, "")
	}
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "The centre was not told, so a token's holder could take this id until you next run \"skilltail invite\": %s\n", safetext.Line(err.Error()))
	}
	return nil
}

func enrollInTeam(cmd *cobra.Command, flags *adminFlags, id, team, file string) error {
	if err := desk.CheckTeam(team); err != nil {
		return fmt.Errorf("--team: %w", err)
	}
	centre, err := flags.centre()
	if err != nil {
		return err
	}
	admin, err := flags.connect(cmd)
	if err != nil {
		return err
	}
	defer admin.Close()
	if err := writeCredential(cmd, centre.Keys, id, file); err != nil {
		return err
	}
	if err := reserve(cmd, admin, id, team); err != nil {
		return fmt.Errorf("the team was not recorded, so run this again: %w", err)
	}
	return nil
}

func writeCredential(cmd *cobra.Command, keys access.Keys, id, file string) error {
	if err := keys.Enroll(id, file); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "Enrolled %s. %s is a secret: give it to \"skilltail collect --creds\" on that machine alone.\n", id, file)
	return err
}

func reserve(cmd *cobra.Command, admin *desk.Admin, id, team string) error {
	owner, err := admin.Reserve(cmd.Context(), id, team)
	if err == nil && owner.Key != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "A machine has joined as %s, and its credential works too. To replace it, run \"skilltail revoke %[1]s\" and enrol again.\n", id)
	}
	return err
}
