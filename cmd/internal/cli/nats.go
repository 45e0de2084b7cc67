package cli

import (
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/bus"
)

// NATSFlags says where a NATS cluster is and how to get in.
type NATSFlags struct{ URL, Creds, CA string }

// AddNATSFlags adds --nats, --creds and --nats-ca. Each field starts as its
// variable's value, which the help does not show: a URL may hold a password.
func AddNATSFlags(cmd *cobra.Command) *NATSFlags {
	f := AddNATSServerFlags(cmd)
	cmd.Flags().StringVar(&f.Creds, "creds", "", "the credentials `FILE` from \"skilltail enroll\" (or SKILLTAIL_CREDS)")
	f.Creds = config.Variable("creds")
	return f
}

// AddNATSServerFlags is AddNATSFlags for a command that has its own credential.
func AddNATSServerFlags(cmd *cobra.Command) *NATSFlags {
	f := &NATSFlags{}
	cmd.Flags().StringVar(&f.URL, "nats", "", "the NATS servers' `URLS`, with commas between (or SKILLTAIL_NATS)")
	cmd.Flags().StringVar(&f.CA, "nats-ca", "", "trust the certificates in `FILE` for NATS, not the system's (or SKILLTAIL_NATS_CA)")
	f.URL, f.CA = config.Variable("nats"), config.Variable("nats-ca")
	return f
}

// Options checks the URLs and files, and returns the options to connect with.
func (f *NATSFlags) Options() ([]nats.Option, error) {
	if f.URL == "" {
		return nil, errors.New("no NATS server is named; pass --nats tls://HOST:4222, or set SKILLTAIL_NATS")
	}
	if err := bus.CheckURL(f.URL); err != nil {
		return nil, err
	}
	return bus.Security{CredsFile: f.Creds, CAFile: f.CA}.Options()
}
