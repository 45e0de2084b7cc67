package main

import (
	"errors"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/bus"
)

// natsFlags says where a NATS cluster is and how to get in.
type natsFlags struct{ url, creds, ca string }

// addNATSFlags adds --nats, --creds and --nats-ca. Each field starts as its
// variable's value, which the help does not show: a URL may hold a password.
func addNATSFlags(cmd *cobra.Command) *natsFlags {
	f := addNATSServerFlags(cmd)
	cmd.Flags().StringVar(&f.creds, "creds", "", "the credentials `FILE` from \"skilltail enroll\" (or SKILLTAIL_CREDS)")
	f.creds = os.Getenv("SKILLTAIL_CREDS")
	return f
}

// addNATSServerFlags is addNATSFlags for a command that has its own credential.
func addNATSServerFlags(cmd *cobra.Command) *natsFlags {
	f := &natsFlags{}
	cmd.Flags().StringVar(&f.url, "nats", "", "the NATS servers' `URLS`, with commas between (or "+natsVariable+")")
	cmd.Flags().StringVar(&f.ca, "nats-ca", "", "trust the certificates in `FILE` for NATS, not the system's (or SKILLTAIL_NATS_CA)")
	f.url, f.ca = os.Getenv(natsVariable), os.Getenv("SKILLTAIL_NATS_CA")
	return f
}

// options checks the URLs and files, and returns the options to connect with.
func (f *natsFlags) options() ([]nats.Option, error) {
	if f.url == "" {
		return nil, errors.New("no NATS server is named; pass --nats tls://HOST:4222, or set " + natsVariable)
	}
	if err := bus.CheckURL(f.url); err != nil {
		return nil, err
	}
	return bus.Security{CredsFile: f.creds, CAFile: f.ca}.Options()
}
