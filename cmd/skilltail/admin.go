package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/centre/desk"
)

// adminFlags says how an administrator reaches the centre: a cluster by its keys
// and addresses, or "up --fleet" by its data folder.
type adminFlags struct {
	shared *sharedFlags
	keys   string
	server *cli.NATSFlags
}

func addAdminFlags(cmd *cobra.Command, shared *sharedFlags) *adminFlags {
	f := &adminFlags{shared: shared, server: cli.AddNATSServerFlags(cmd)}
	cmd.Flags().StringVar(&f.keys, "keys", "", "the `DIR` of the fleet's keys (or SKILLTAIL_KEYS; default: those of \"up --fleet\" in the data folder)")
	return f
}

// namedKeys returns the folder that a flag or a variable names, if any.
func (f *adminFlags) namedKeys() access.Keys {
	return access.Keys(cmp.Or(f.keys, config.Variable("keys")))
}

// find returns the keys, with the addresses in the flags or else those that the
// folder remembers. There may be none.
func (f *adminFlags) find() (access.Centre, error) {
	keys := f.namedKeys()
	if keys == "" {
		data, err := f.shared.DataDir()
		if err != nil {
			return access.Centre{}, err
		}
		keys = access.Keys(filepath.Join(data, "keys"))
		if _, err := os.Stat(string(keys)); errors.Is(err, fs.ErrNotExist) {
			return access.Centre{}, fmt.Errorf("\"skilltail up --fleet\" has not run on %s; start it, or name the folder of a cluster's keys with --keys DIR or SKILLTAIL_KEYS", data)
		}
	}
	if f.server.URL != "" {
		return access.Centre{Keys: keys, URLs: f.server.URL, CAFile: f.server.CA}, bus.CheckURL(f.server.URL)
	}
	centre, err := keys.Centre()
	centre.CAFile = cmp.Or(f.server.CA, centre.CAFile)
	return centre, err
}

// centre is find for a command that needs the servers.
func (f *adminFlags) centre() (access.Centre, error) {
	centre, err := f.find()
	if err == nil && centre.URLs == "" {
		_, err = f.server.Options()
	}
	return centre, err
}

// explain names the likely cause if the data folder's own centre does not answer.
func (f *adminFlags) explain(err error) error {
	if !errors.Is(err, nats.ErrNoServers) || f.namedKeys() != "" || f.server.URL != "" {
		return err
	}
	return fmt.Errorf("%w\nStart \"skilltail up --fleet HOST:PORT%s\" in another terminal, or name a cluster with --keys DIR", err, f.shared.dataArgument())
}

// connect reaches the desk's state. The caller closes it.
func (f *adminFlags) connect(cmd *cobra.Command) (*desk.Admin, error) {
	centre, err := f.centre()
	if err != nil {
		return nil, err
	}
	admin, err := desk.Connect(cmd.Context(), centre)
	if err == nil && admin.Upgraded {
		fmt.Fprintf(cmd.ErrOrStderr(), "Updated the accounts, so that machines can join and get a policy. Back %s up again, and deploy its %s before you rebuild a node.\n",
			centre.Keys, access.ServerConfig)
	}
	return admin, f.explain(err)
}
