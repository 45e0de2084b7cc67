package output

import (
	"slices"
	"strings"
	"testing"
)

func TestAStreamedListIsPrintedAsAWholeOneIs(t *testing.T) {
	type rest struct{ Count int }
	const controls = "é,\u009b\u202e\x7f<"
	severalPieces := slices.Repeat([]string{controls}, pieceBytes/8)
	for _, items := range [][]any{{}, {controls}, {severalPieces, 1}, {map[string]any{"a": []int{1, 2}}, 2}} {
		var got, want strings.Builder
		if err := WriteJSONList(&got, "Items", slices.Values(items), rest{3}); err != nil {
			t.Fatal(err)
		}
		if err := WriteJSON(&want, struct {
			Items []any
			rest
		}{items, rest{3}}); err != nil || got.String() != want.String() {
			t.Errorf("got %s, want %s (%v)", &got, &want, err)
		}
	}
}
