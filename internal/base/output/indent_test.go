package output

import (
	"bufio"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

func drawValue(random *rand.Rand, depth int) any {
	text := func() (s string) {
		for range random.IntN(5) {
			s += string(`"\{}[],: a`[random.IntN(10)])
		}
		return s
	}
	switch kind := random.IntN(4); {
	case kind == 0 && depth > 0:
		list := []any{}
		for range random.IntN(4) {
			list = append(list, drawValue(random, depth-1))
		}
		return list
	case kind == 1 && depth > 0:
		object := map[string]any{}
		for range random.IntN(4) {
			object[text()] = drawValue(random, depth-1)
		}
		return object
	}
	return []any{nil, true, -1.5e30, text(), text()}[random.IntN(5)]
}

func TestIndentingAgreesWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got strings.Builder
	indented := indenter{out: bufio.NewWriter(&got)}
	for range 5000 {
		value := drawValue(random, 4)
		compact, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		want, err := json.MarshalIndent(value, "    ", "  ")
		got.Reset()
		indented.write(compact, 2)
		if err := errors.Join(err, indented.out.Flush()); err != nil || got.String() != string(want) {
			t.Fatalf("got %s, want %s (%v)", &got, want, err)
		}
	}
}
