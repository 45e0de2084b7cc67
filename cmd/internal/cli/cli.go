// Package cli holds what the command lines of skilltail and skilltail-collect
// share: flags, logging, signals and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// ErrFindings ends a command with status 1: it ran, and has printed something
// that the caller asked to fail on.
var ErrFindings = errors.New("findings")

// MakeRoot gives a program's top command its version, and leaves its errors for
// Execute to print.
func MakeRoot(root *cobra.Command) {
	root.Version = Version()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun %q for the flags", err, cmd.CommandPath()+" --help")
	})
}

// Execute runs root on the process's arguments, and returns the exit status.
func Execute(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop. A second one ends the process.
	context.AfterFunc(ctx, stop)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrFindings):
		return 1
	}
	prefix := "skilltail: "
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, prefix+safetext.Line(strings.ReplaceAll(line, "\t", "  ")))
		prefix = ""
	}
	return 2
}
