// Package sample writes made-up transcripts, for the demo and for tests.
package sample

import (
	"encoding/json"
	"fmt"
	"time"
)

// Gap is the time from one record to the next.
const Gap = time.Second

// Object is a JSON object of plain values.
type Object = map[string]any

// JSON encodes a value, and panics if it can't be encoded.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Tape is a transcript in the making, in any agent's format.
type Tape struct {
	ID, Home, Cwd, Branch, Model string
	// Now is the time of the next record.
	Now time.Time

	text    []byte
	records int
}

// Add appends a record, and dates it unless it has a timestamp.
func (t *Tape) Add(record Object) {
	if _, dated := record["timestamp"]; !dated {
		record["timestamp"] = t.Now.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	t.text = append(t.text, JSON(record)+"\n"...)
	t.records++
	t.Now = t.Now.Add(Gap)
}

// NextID returns an id for something in the next record.
func (t *Tape) NextID(kind string) string { return fmt.Sprintf("%s_%s_%d", kind, t.ID, t.records) }

// Take returns the text written since the last Take.
func (t *Tape) Take() string {
	text := string(t.text)
	t.text = nil
	return text
}
