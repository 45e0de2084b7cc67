// Package collect is the "collect" command, which skilltail and skilltail-collect share.
package collect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/cmd/internal/footprint"
	"github.com/skilltail/skilltail/collector"
	"github.com/skilltail/skilltail/internal/agent"
	"github.com/skilltail/skilltail/internal/centre/access"
	"github.com/skilltail/skilltail/internal/health"
	"github.com/skilltail/skilltail/schema"
)

// ProgramName is the program that holds this command alone.
const ProgramName = "skilltail-collect"

// NewCommand returns the command.
func NewCommand(flags *cli.Flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "collect",
		Short: "Follow this machine's transcripts, and send their events to a centre",
		Long: `Read this machine's transcripts, past and new, and send their events to NATS
until Ctrl-C. While NATS can't be reached, events wait on disk.

A setting comes from its flag, else from its variable (--nats-ca is
SKILLTAIL_NATS_CA), else from the config file (nats_ca: FILE).
"skilltail status" shows how it is doing, and "skilltail service install"
starts it at every login.`,
		Args: cobra.NoArgs,
	}
	daemon := AddSettings(cmd, flags)
	var mode runMode
	cmd.Flags().BoolVar(&mode.once, "once", false, "send what there is now, and exit")
	cmd.Flags().BoolVar(&mode.resend, "resend", false, "first send the history again, as to a new centre; nothing counts twice")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the envelopes that --once would send, one a line, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dryRun && mode.resend {
			return errors.New("--dry-run can't show --resend; to see the history, pass --dry-run an empty --data folder")
		}
		collecting, err := daemon.resolve(cmd)
		if err != nil {
			return err
		}
		if *dryRun {
			return collector.Rehearse(cmd.Context(), collecting, envelopePrinter{cmd.OutOrStdout()})
		}
		exporters, err := cli.StartTelemetry(cmd, daemon.listen)
		if err != nil {
			return err
		}
		defer exporters.Shutdown(cmd.Context())
		daemon.metrics = exporters.Metrics()
		return daemon.run(cmd.Context(), collecting, mode)
	}
	return cmd
}

// runMode holds the flags that are about one run, which no service or config file keeps.
type runMode struct{ once, resend bool }

// Settings holds the collector's settings.
type Settings struct {
	shared            *cli.Flags
	nats              *cli.NATSFlags
	configFile        *string
	file              *config.File
	host              agent.Host
	repos             config.Repos
	team, machine     string
	listen, tokenFile string
	outboxBytes       int64
	poll              bool
	metrics           http.Handler
}

// AddConfigFlag adds --config.
func AddConfigFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("config", "", "the collector's config `FILE` (default: skilltail/config.yaml in your config folder)")
}

// ApplyConfig fills the flags that were not typed from the environment and the file.
func ApplyConfig(cmd *cobra.Command, name string) (*config.File, error) {
	file, err := config.Load(name)
	if err != nil {
		return nil, err
	}
	return file, file.Apply(cmd.Flags())
}

// AddSettings adds the collector's flags to cmd.
func AddSettings(cmd *cobra.Command, shared *cli.Flags) *Settings {
	f := &Settings{shared: shared, nats: cli.AddNATSFlags(cmd), configFile: AddConfigFlag(cmd)}
	set := cmd.Flags()
	set.StringVar(&f.team, "team", "", "label events with the team's `NAME`")
	set.StringVar(&f.machine, "machine", "", "send `NAME` in place of the machine's pseudonym")
	set.Var(&f.repos.Include, "include", "send only repositories that match, such as github.com/acme or ~/work (repeatable)")
	set.Var(&f.repos.Exclude, "exclude", "send nothing of repositories that match (repeatable)")
	set.StringVar(&f.listen, "listen", "", "serve /healthz, /readyz and /metrics at `ADDR` (default: off)")
	set.StringVar(&f.tokenFile, "token-file", "", "/metrics asks for the token in `FILE` (or set SKILLTAIL_TOKEN to the token)")
	set.Int64Var(&f.outboxBytes, "outbox-bytes", collector.DefaultOutboxBytes, "pause reading while `N` bytes wait to be sent")
	set.BoolVar(&f.poll, "poll", false, "don't use file notifications, as on a network disk")
	return f
}

// resolve completes the flags, and returns the collector that they describe.
func (f *Settings) resolve(cmd *cobra.Command) (c collector.Config, err error) {
	if f.file, err = ApplyConfig(cmd, *f.configFile); err != nil {
		return c, err
	}
	if f.outboxBytes <= 0 {
		return c, errors.New("--outbox-bytes must be more than 0")
	}
	if c, err = f.shared.CollectorConfig(cli.NewLogger(cmd)); err != nil {
		return c, err
	}
	f.host, err = agent.NewHost(c.Root, c.Home)
	if err != nil {
		return c, err
	}
	options := c.Options
	if options.Agents, err = f.file.Agents(f.host); err != nil {
		return c, err
	}
	options.Destination = collector.Fleet
	options.Team, options.Machine = f.team, f.machine
	options.OutboxBytes, options.PollOnly = f.outboxBytes, f.poll
	options.Rest = footprint.Trim
	options.Include, options.Exclude = f.repos.Include, f.repos.Exclude
	if f.nats.Creds != "" {
		options.ID, err = access.CollectorID(f.nats.Creds)
	}
	if schema.IsEphemeral(options.ID) {
		options.Key, err = sharedKey(f.nats.Creds)
	}
	return c, err
}

func (f *Settings) run(ctx context.Context, collecting collector.Config, mode runMode) error {
	// Wrong settings are refused before the state is made.
	if _, err := f.nats.Options(); err != nil {
		return err
	}
	token, err := config.Secret("token", f.tokenFile)
	if err != nil {
		return err
	}
	footprint.TuneForCollector()
	source, err := collector.New(collecting)
	if err != nil {
		return err
	}
	defer source.Close()
	publisher, err := source.Connect(collector.NATS{URL: f.nats.URL, CredsFile: f.nats.Creds, CAFile: f.nats.CA})
	if err != nil {
		return err
	}
	defer publisher.Close()
	stop, err := health.Serve(health.Config{Listen: f.listen, Token: token, Ready: source.Ready, Metrics: f.metrics, Logger: collecting.Logger})
	if err != nil {
		return err
	}
	defer stop()
	if mode.resend {
		if err := source.Resend(); err != nil {
			return err
		}
	}
	if mode.once {
		if err := source.Flush(ctx, patientPublisher{publisher}); err != nil {
			return fmt.Errorf("%w\nNothing is lost: the next run goes on from here", err)
		}
		return nil
	}
	collecting.Logger.Info("collecting", "collector", source.ID(), "data", collecting.DataDir)
	return source.Run(ctx, publisher)
}

// patientPublisher retries for as long as a cluster takes to elect a leader.
type patientPublisher struct{ *collector.Connection }

func (p patientPublisher) Publish(ctx context.Context, batchID string, envelope []byte) error {
	publish := func() (struct{}, error) { return struct{}{}, p.Connection.Publish(ctx, batchID, envelope) }
	_, err := backoff.Retry(ctx, publish,
		backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(10*time.Second))
	return err
}

// envelopePrinter prints envelopes byte for byte.
type envelopePrinter struct{ io.Writer }

func (p envelopePrinter) Publish(_ context.Context, _ string, envelope []byte) error {
	_, err := fmt.Fprintf(p, "%s\n", envelope)
	return err
}
