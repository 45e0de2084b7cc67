package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/cli"
	"github.com/skilltail/skilltail/cmd/internal/config"
	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/internal/centre/up"
)

const clickHouseVariable = "SKILLTAIL_CLICKHOUSE"

// addClickHouseFlag adds --clickhouse. Its variable is not the flag's default,
// because --help would then print the password.
func addClickHouseFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("clickhouse", "", "`DSN` of an outside server, clickhouse://USER:PASSWORD@HOST:9000/DATABASE (or set "+clickHouseVariable+")")
}

// centreFlags names the ClickHouse servers of a command that runs at the centre.
type centreFlags struct {
	dsns []string
	file string
}

func addCentreFlags(cmd *cobra.Command) *centreFlags {
	f := &centreFlags{}
	cmd.Flags().StringArrayVar(&f.dsns, "clickhouse", nil, "`DSN` of a server, clickhouse://USER:PASSWORD@HOST:9000/DATABASE (or set "+clickHouseVariable+", with spaces between several)")
	cmd.Flags().StringVar(&f.file, "clickhouse-file", "", "read the DSNs from `FILE`, one a line")
	return f
}

var errNoClickHouse = errors.New("pass --clickhouse-file FILE or --clickhouse DSN, or set " + clickHouseVariable)

// list returns at least one DSN, or errNoClickHouse.
func (f *centreFlags) list() ([]string, error) {
	if len(f.dsns) > 0 {
		return f.dsns, nil
	}
	text, err := config.Secret("clickhouse", cmp.Or(f.file, config.Variable("clickhouse-file")))
	if err == nil && text == "" {
		err = errNoClickHouse
	}
	return strings.Fields(text), err
}

// one returns the DSN of a command that needs only one way into the database.
func (f *centreFlags) one() (string, error) {
	dsns, err := f.list()
	if err != nil {
		return "", err
	}
	// Any shard reaches all the others, so the list that migrate takes will do.
	return dsns[0], nil
}

// open logs in to every server. The caller closes them, also after an error.
func (f *centreFlags) open(ctx context.Context) (nodes []*store.Store, err error) {
	dsns, err := f.list()
	if err != nil {
		return nil, err
	}
	for _, dsn := range dsns {
		node, err := store.Open(ctx, dsn)
		if err != nil {
			return nodes, err
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}

func closeStores(nodes []*store.Store) {
	for _, node := range nodes {
		_ = node.Close() // nothing is buffered
	}
}

// openStore opens the store at dsn, else the one that the environment names,
// else that of the "up" that runs on the data folder.
func (f *sharedFlags) openStore(ctx context.Context, dsn string) (*store.Store, error) {
	if dsn = cmp.Or(dsn, config.Variable("clickhouse")); dsn != "" {
		return store.Open(ctx, dsn)
	}
	dir, err := f.DataDir()
	if err != nil {
		return nil, err
	}
	running, err := up.Find(ctx, dir)
	if errors.Is(err, up.ErrNotRunning) {
		return nil, fmt.Errorf("%w\nStart \"skilltail up%s\" in another terminal, or pass --clickhouse DSN", err, f.dataArgument())
	} else if err != nil {
		return nil, err
	}
	return store.Open(ctx, running.ClickHouse)
}

// useOwnQueue points flags that name no server at the "up --fleet" that runs on
// the data folder, if one does.
func (f *sharedFlags) useOwnQueue(ctx context.Context, server *cli.NATSFlags) error {
	if server.URL != "" {
		return nil
	}
	dir, err := f.DataDir()
	if err != nil {
		return err
	}
	urls, security, err := up.FindQueue(ctx, dir)
	if urls != "" {
		*server = cli.NATSFlags{URL: urls, Creds: security.CredsFile, CA: security.CAFile}
	}
	return err
}

// dataArgument returns what a suggested command needs to use the same data
// folder, with a space before it.
func (f *sharedFlags) dataArgument() string {
	if f.Data == "" {
		return ""
	}
	dir, err := f.DataDir()
	if err != nil {
		dir = f.Data
	}
	if strings.ContainsAny(dir, " \t'\"$&;|()<>*?`") {
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	return " --data " + dir
}
