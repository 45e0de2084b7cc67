package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/local"
	"github.com/skilltail/skilltail/internal/store"
)

const clickHouseVariable = "SKILLTAIL_CLICKHOUSE"

// addClickHouseFlag adds --clickhouse. Its variable is not the flag's default,
// because --help would then print the password.
func addClickHouseFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("clickhouse", "", "`DSN` of an outside server, clickhouse://USER:PASSWORD@HOST:9000/DATABASE (or set "+clickHouseVariable+")")
}

// openStore opens the store at dsn, else the one that the environment names,
// else that of the "up" that runs on the data folder.
func (f *sharedFlags) openStore(ctx context.Context, dsn string) (*store.Store, error) {
	if dsn = cmp.Or(dsn, os.Getenv(clickHouseVariable)); dsn != "" {
		return store.Open(ctx, dsn)
	}
	dir, err := f.dataDir()
	if err != nil {
		return nil, err
	}
	running, err := local.Find(ctx, dir)
	if errors.Is(err, local.ErrNotRunning) {
		return nil, fmt.Errorf("%w\nStart \"skilltail up%s\" in another terminal, or pass --clickhouse DSN", err, f.dataArgument())
	} else if err != nil {
		return nil, err
	}
	return store.Open(ctx, running.ClickHouse)
}

// dataArgument returns what a suggested command needs to use the same data
// folder, with a space before it.
func (f *sharedFlags) dataArgument() string {
	if f.data == "" {
		return ""
	}
	dir, err := f.dataDir()
	if err != nil {
		dir = f.data
	}
	if strings.ContainsAny(dir, " \t'\"$&;|()<>*?`") {
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	return " --data " + dir
}
