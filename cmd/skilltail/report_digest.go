package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/skilltail/skilltail/cmd/internal/digest"
	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const htmlFormat output.Format = "html"

// reportFormat is report's --format: any command's formats, and the digest's.
type reportFormat struct{ output.Format }

// Set accepts a format's name in any letter case.
func (f *reportFormat) Set(name string) error {
	switch format := output.Format(strings.ToLower(strings.TrimSpace(name))); format {
	case htmlFormat, markdownFormat:
		f.Format = format
	case "md":
		f.Format = markdownFormat
	default:
		if f.Format.Set(name) != nil {
			return errors.New("choose table, json or csv, or for a digest html or markdown")
		}
	}
	return nil
}

func (f *reportFormat) isDigest() bool { return f.Format == htmlFormat || f.Format == markdownFormat }

func printDigest(ctx context.Context, db catalog.Database, selection catalog.Selection, now time.Time, format output.Format, out io.Writer) error {
	summary, err := digest.Build(ctx, db, selection, now)
	if err != nil {
		return err
	}
	if format == htmlFormat {
		return summary.WriteHTML(out)
	}
	return summary.WriteMarkdown(out)
}
