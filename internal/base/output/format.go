// Package output prints results as tables, JSON or CSV, and keeps the text in
// them inert.
package output

import (
	"errors"
	"strings"
)

// Format is how results are printed. It is a command-line flag's value.
type Format string

// The formats.
const (
	Table Format = "table"
	JSON  Format = "json"
	CSV   Format = "csv"
)

func (f *Format) String() string { return string(*f) }

// Type names the value in help texts.
func (f *Format) Type() string { return "FORMAT" }

// Set accepts a format's name in any letter case.
func (f *Format) Set(name string) error {
	switch format := Format(strings.ToLower(strings.TrimSpace(name))); format {
	case Table, JSON, CSV:
		*f = format
		return nil
	}
	return errors.New("choose table, json or csv")
}
