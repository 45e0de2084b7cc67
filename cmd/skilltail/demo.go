package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/demo"
	"github.com/skilltail/skilltail/dashboards/page"
	"github.com/skilltail/skilltail/internal/bus"
	"github.com/skilltail/skilltail/internal/centre/embedded"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
)

const (
	demoNotice = "Simulated data: these machines, teams, skills and models are made up."
	demoBeat   = 1500 * time.Millisecond
)

var _ = register(newDemoCommand)

func newDemoCommand(flags *sharedFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a simulated fleet, and a rollout that shadows a skill",
		Long: `Simulate a fleet of machines, and serve its charts until Ctrl-C.

Each machine has skills and transcripts as files, and a real collector that sends
them through NATS into ClickHouse. Once the history is in, sessions go on live,
and a skill collection starts to hide one team's skill until the alerts fire.
A few machines are unguarded, behind, silent or never heard.

Nothing of yours is read, and alerts go only to the page and this terminal. The
data lives in skilltail-demo, beside your own data folder, or in an empty
--data DIR, and is deleted when the demo stops.`,
		Args: cobra.NoArgs,
	}
	var fleet demo.Config
	listen := cmd.Flags().String("listen", "127.0.0.1:7481", "loopback `ADDR` of the page")
	cmd.Flags().IntVar(&fleet.Machines, "machines", 300, "simulate `N` machines")
	cmd.Flags().IntVar(&fleet.Days, "days", 30, "start with `N` days of history")
	cmd.Flags().Uint64Var(&fleet.Seed, "seed", 1, "the `NUMBER` that decides the fleet and its sessions")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if fleet.Machines < 1 || fleet.Machines > 2000 || fleet.Days < 1 || fleet.Days > 90 {
			return errors.New("--machines must be from 1 to 2000, and --days from 1 to 90")
		}
		if address, err := net.ResolveTCPAddr("tcp", *listen); err == nil && !address.IP.IsLoopback() {
			return fmt.Errorf("--listen %s is open to other machines, and the demo has no login; use 127.0.0.1:%d", *listen, address.Port)
		}
		dir, err := flags.DataDir()
		if err != nil {
			return err
		}
		if flags.Data == "" {
			dir += "-demo"
		}
		if err := demo.MarkFolder(dir); err != nil {
			return err
		}
		claim, err := up.NewClaim(cmd.Context(), dir, *listen)
		if err != nil {
			return err
		}
		defer claim.Release()
		if err := runDemo(cmd, claim, dir, fleet); cmd.Context().Err() == nil {
			return err
		}
		return nil
	}
	return cmd
}

// runDemo starts the servers itself, since each simulated collector connects to
// NATS on its own.
func runDemo(cmd *cobra.Command, claim *up.Claim, dir string, fleet demo.Config) error {
	logger := cli.NewLogger(cmd)
	run, err := demo.FreshRun(dir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(run)
	library, err := embedded.Library(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	engine, err := embedded.StartEngine(cmd.Context(), embedded.EngineConfig{Dir: filepath.Join(run, "clickhouse"), Library: library, Logger: logger})
	if err != nil {
		return err
	}
	defer engine.Close()
	server, err := embedded.StartNATS(filepath.Join(run, "nats"), logger)
	if err != nil {
		return err
	}
	defer server.Close()
	fleet.Dir, fleet.NATS, fleet.End, fleet.Logger = filepath.Join(run, "machines"), server.URL(), time.Now(), logger
	dsn := engine.DSN(store.DefaultDatabase)
	fleet.Store, err = store.New(dsn)
	if err != nil {
		return err
	}
	defer fleet.Store.Close()

	return claim.Run(cmd.Context(), up.Config{
		NATS: server.URL(), ClickHouse: dsn, CollectorID: "demo", Logger: logger,
		Collect: func(ctx context.Context, _ *bus.Publisher) error { return playDemo(ctx, cmd, fleet) },
		Page: func(db *store.Store) (http.Handler, error) {
			return page.New(page.Config{Store: db, Listen: claim.Address(), Notice: demoNotice, DataDir: dir, Logger: logger})
		},
		Ready: func() {
			fmt.Fprintf(cmd.OutOrStdout(), `The skilltail demo is up at %s

All of its data is simulated. Ctrl-C stops it. Meanwhile, in another terminal:

  skilltail report%s

`, claim.URL(), (&sharedFlags{cli.Flags{Data: dir}}).dataArgument())
		},
	})
}

func playDemo(ctx context.Context, cmd *cobra.Command, config demo.Config) error {
	fleet := demo.New(config)
	defer fleet.Close()
	progress := cmd.ErrOrStderr()
	fmt.Fprintf(progress, "Playing %d days on %d machines. The charts fill as it goes.\n", config.Days, config.Machines)
	err := fleet.History(ctx, func(done int) {
		if done%100 == 0 && done < config.Machines {
			fmt.Fprintf(progress, "  %d machines are in\n", done)
		}
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(progress, "The history is in, after %s. Sessions are now live: watch the page for alerts.\n", time.Since(config.End).Round(time.Second))
	return fleet.Live(ctx, demoBeat, func(step demo.Step) {
		fmt.Fprintf(progress, "Rollout %d of %d: a personal %s now hides %s's own on %s\n", step.Reached, step.Total, step.Skill, step.Repo, step.Machine)
	})
}
