package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/centre/access"
)

var _ = register(newEnrollCommand)

func newEnrollCommand(*sharedFlags) *cobra.Command {
	var initialise bool
	var out string
	cmd := &cobra.Command{
		Use:   "enroll {ID | --init} --keys DIR",
		Short: "Give a collector its credential, or create a fleet's keys",
		Long: `enroll writes a credential with which one collector can send events as itself
and do nothing else. It needs no server, and no server needs a restart.

A machine that has run skilltail before has an id, which "skilltail status"
shows: enrol that one. A new machine takes the id of its credential.`,
		Example: `  skilltail enroll --init --keys fleet-keys
  skilltail enroll laptop-0142 --keys fleet-keys --out laptop-0142.creds`,
		Args: cobra.MaximumNArgs(1),
	}
	keysFolder := addKeysFlag(cmd)
	cmd.Flags().BoolVar(&initialise, "init", false, "create the fleet's keys, the servers' accounts and the ingesters' credential")
	cmd.Flags().StringVar(&out, "out", "", "write the credential to `FILE` (or SKILLTAIL_OUT; default: ID.creds)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		keys, err := keysFolder()
		switch {
		case err != nil:
			return err
		case initialise == (len(args) == 1), initialise && out != "":
			return errors.New("give either a collector's id, or --init without --out")
		case initialise:
			if err := keys.Init(); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Created the fleet's keys in %s. Keep the folder private, and back it up.\n  %s: put it beside each NATS node's nats.conf\n  %s: give it to \"skilltail ingest --creds\"\n",
				keys, filepath.Join(string(keys), access.ServerConfig), filepath.Join(string(keys), access.IngestCreds))
			return err
		}
		file := cmp.Or(out, config.Variable("out"), args[0]+".creds")
		if err := keys.Enroll(args[0], file); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Enrolled %s. %s is a secret: give it to \"skilltail collect --creds\" on that machine alone.\n", args[0], file)
		return err
	}
	return cmd
}

// addKeysFlag adds --keys, and returns the function that reads it.
func addKeysFlag(cmd *cobra.Command) func() (access.Keys, error) {
	flag := cmd.Flags().String("keys", "", "the `DIR` of the fleet's keys (or SKILLTAIL_KEYS)")
	return func() (access.Keys, error) {
		dir := cmp.Or(*flag, config.Variable("keys"))
		if dir == "" {
			return "", errors.New("name the folder of the fleet's keys with --keys DIR, or set SKILLTAIL_KEYS")
		}
		return access.Keys(dir), nil
	}
}
