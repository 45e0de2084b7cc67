package cli

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilltail/skilltail/cmd/internal/datadir"
	"github.com/skilltail/skilltail/internal/base/output"
)

// Flags holds the flags that every command takes.
type Flags struct {
	Root     string
	Home     string
	Data     string
	Policy   string
	HookLogs []string
	Format   output.Format
	Since    When
}

// AddTo adds the flags to root, for it and all its subcommands.
func (f *Flags) AddTo(root *cobra.Command) {
	f.Format = output.Table
	set := root.PersistentFlags()
	set.StringVar(&f.Root, "root", "", "read `DIR` as if it were /, such as a container's disk")
	set.StringVar(&f.Home, "home", "", "the home folder's `PATH`, inside the root (default: yours)")
	set.StringVar(&f.Data, "data", "", "`DIR` for skilltail's own state (default: skilltail in your data folder)")
	set.StringVar(&f.Policy, "policy", "", "the organisation's policy `FILE`, which outranks repositories' and yours")
	set.StringArrayVar(&f.HookLogs, "hook-log", nil, "also read `FILE`, a log of raw hook payloads inside the root (repeatable)")
	set.Var(&f.Format, "format", "table, json or csv")
	set.Var(&f.Since, "since", "only sessions started since a date or an age, such as 2026-12-01, 36h or 7d (default: everything)")
}

// DataDir returns the absolute path of --data, or of its default.
func (f *Flags) DataDir() (string, error) { return datadir.Resolve(f.Data) }

// NewLogger returns the logger of a long-running command.
func NewLogger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

// When is a point in time, typed as a date or an age. Its zero value
// means everything.
type When struct {
	time.Time
	typed string
}

// String returns the text as it was typed.
func (s *When) String() string { return s.typed }

// Type names the value in the help.
func (s *When) Type() string { return "WHEN" }

// Set parses a date, a time or an age.
func (s *When) Set(text string) (err error) {
	s.typed = text
	s.Time, err = parseWhen(text, time.Now())
	return err
}

// InUTC returns the time with a date read in UTC, as the page reads it, and an
// age counted back from now.
func (s *When) InUTC(now time.Time) time.Time {
	// Set has refused any other bad text, and none at all gives the zero time.
	t, _ := parseWhen(s.typed, now.UTC())
	return t.UTC()
}

func parseWhen(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly,
	}
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	age := strings.ToLower(text)
	for suffix, days := range map[string]int{"d": 1, "w": 7} {
		if number, ok := strings.CutSuffix(age, suffix); ok {
			if n, err := strconv.ParseUint(number, 10, 16); err == nil {
				return now.AddDate(0, 0, -int(n)*days), nil
			}
		}
	}
	if d, err := time.ParseDuration(age); err == nil && d >= 0 {
		return now.Add(-d), nil
	}
	return time.Time{}, fmt.Errorf("write a date such as 2026-12-01, a time such as 2026-12-01T09:00:00Z, or an age such as 90m, 36h, 7d or 2w")
}
