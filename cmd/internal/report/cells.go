package report

import (
	"fmt"
	"math"
	"time"

	"github.com/skilltail/skilltail/internal/base/output"
	"github.com/skilltail/skilltail/internal/base/safetext"
	"github.com/skilltail/skilltail/internal/centre/catalog"
)

const shortDigest = 8

// percent is a ratio that stays a number, so that a table aligns it as one.
type percent float64

func (p percent) String() string {
	if p > 0 && p < 0.0005 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(p))
}

// readable gives rows as a person wants them, under the columns' titles.
func readable(query *catalog.Query, rows [][]any) *output.Grid {
	grid := &output.Grid{}
	for _, column := range query.Columns {
		grid.Columns = append(grid.Columns, column.Title)
	}
	for _, row := range rows {
		cells := make([]any, len(row))
		for i, cell := range row {
			cells[i] = readableCell(query.Columns[i], cell)
		}
		grid.Add(cells...)
	}
	return grid
}

func readableCell(column catalog.Column, cell any) any {
	if cell == nil || cell == "" {
		return "–"
	}
	if value, ok := cell.(string); ok && column.Words[value] != "" {
		return column.Words[value]
	}
	if ratio, ok := cell.(float64); ok && column.Unit == catalog.Ratio {
		return percent(ratio)
	}
	if digest, ok := cell.(string); ok && column.Unit == catalog.Digest {
		return safetext.Cut(digest, shortDigest)
	}
	return cell
}

// sparklines draws each series on one line, scaled to its own peak.
func sparklines(query *catalog.Query, rows [][]any, axis catalog.Axis) *output.Grid {
	const layout = "2006-01-02 15:04"
	levels := []rune("·▁▂▃▄▅▆▇█")
	step := time.Duration(axis.StepSeconds) * time.Second
	grid := &output.Grid{Columns: []string{"", "Peak", fmt.Sprintf("%s to %s UTC, per %s", axis.From.Format(layout), axis.To.Format(layout), brief(step))}}
	for i := 1; i < len(query.Columns); i++ {
		peak := rows[0][i]
		for _, row := range rows {
			if peak == nil || magnitude(row[i]) > magnitude(peak) {
				peak = row[i]
			}
		}
		line := make([]rune, len(rows))
		for j, row := range rows {
			line[j] = levels[0]
			if row[i] == nil {
				line[j] = ' ' // no rate is not a rate of zero
			}
			if value := magnitude(row[i]); value > 0 {
				line[j] = levels[int(math.Ceil(value/magnitude(peak)*float64(len(levels)-1)))]
			}
		}
		grid.Add(query.Columns[i].Title, readableCell(query.Columns[i], peak), string(line))
	}
	return grid
}

func magnitude(cell any) float64 {
	if whole, ok := cell.(int64); ok {
		return float64(whole)
	}
	value, _ := cell.(float64)
	return value
}

func brief(step time.Duration) string {
	switch {
	case step >= 24*time.Hour:
		return fmt.Sprintf("%.0fd", step.Hours()/24)
	case step >= time.Hour:
		return fmt.Sprintf("%.0fh", step.Hours())
	}
	return fmt.Sprintf("%.0fm", step.Minutes())
}
