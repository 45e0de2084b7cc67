package output

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/skilltail/skilltail/internal/base/safetext"
)

// terminal measures text alike in every locale, so that a table's bytes don't
// depend on the environment.
var terminal = runewidth.Condition{StrictEmojiNeutral: true}

// Grid is rows of values under named columns.
type Grid struct {
	Columns []string
	Rows    [][]any
}

// Add appends a row.
func (g *Grid) Add(cells ...any) { g.Rows = append(g.Rows, cells) }

// Write prints the grid. As JSON it is an array of objects.
func (g *Grid) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return WriteJSON(w, g)
	case CSV:
		return g.writeCSV(w)
	default:
		return g.WriteIndented(w, "")
	}
}

// MarshalJSON gives an array of objects whose keys are in column order. A
// number that JSON can't hold, such as NaN, becomes null.
func (g *Grid) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for _, row := range g.Rows {
		out = append(out, '{')
		for i, cell := range row {
			if v := reflect.ValueOf(cell); v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)) {
				cell = nil
			}
			key, _ := json.Marshal(g.Columns[i]) // a string always encodes
			value, err := json.Marshal(cell)
			if err != nil {
				return nil, fmt.Errorf("column %s: %w", key, err)
			}
			out = fmt.Appendf(out, "%s:%s,", key, value)
		}
		out = append(bytes.TrimSuffix(out, []byte(",")), "},"...)
	}
	return append(bytes.TrimSuffix(out, []byte(",")), ']'), nil
}

func (g *Grid) writeCSV(w io.Writer) error {
	writer := csv.NewWriter(w)
	record := make([]string, len(g.Columns))
	for i, column := range g.Columns {
		record[i] = safetext.Cell(column)
	}
	_ = writer.Write(record) // Flush reports the error
	for _, row := range g.Rows {
		clear(record)
		for i, cell := range row {
			if record[i] = cellText(cell, time.RFC3339Nano); !isNumber(cell) {
				record[i] = safetext.Cell(record[i])
			}
		}
		_ = writer.Write(record)
	}
	writer.Flush()
	return writer.Error()
}

// WriteIndented prints aligned columns, with indent before each line. Numbers
// are aligned to the right.
func (g *Grid) WriteIndented(w io.Writer, indent string) error {
	lines := [][]string{make([]string, len(g.Columns))}
	widths := make([]int, len(g.Columns))
	numeric := make([]bool, len(g.Columns))
	for i, column := range g.Columns {
		lines[0][i] = safetext.Line(column)
		widths[i] = terminal.StringWidth(lines[0][i])
	}
	for _, row := range g.Rows {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = safetext.Line(cellText(cell, "2006-01-02 15:04:05 MST"))
			widths[i] = max(widths[i], terminal.StringWidth(line[i]))
			numeric[i] = numeric[i] || isNumber(cell)
		}
		lines = append(lines, line)
	}
	out := bufio.NewWriter(w)
	for _, line := range lines {
		for i, text := range line {
			if padding := strings.Repeat(" ", widths[i]-terminal.StringWidth(text)); numeric[i] {
				line[i] = padding + text
			} else {
				line[i] = text + padding
			}
		}
		fmt.Fprintln(out, strings.TrimRight(indent+strings.Join(line, "  "), " "))
	}
	return out.Flush()
}

func cellText(cell any, timeLayout string) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case time.Time:
		return value.Format(timeLayout)
	default:
		return fmt.Sprint(value)
	}
}

func isNumber(cell any) bool {
	value := reflect.ValueOf(cell)
	return value.CanInt() || value.CanUint() || value.CanFloat()
}
