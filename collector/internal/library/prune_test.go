package library

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/skilltail/skilltail/schema"
)

func TestAScriptKeepsItsFirstAndLatestVersions(t *testing.T) {
	known := []schema.Script{{File: "quiet.sh"}}
	for i := range 100 {
		known = append(known, schema.Script{File: "busy.sh", FileVersion: fmt.Sprint(i)})
	}
	if got, want := worthKeeping(known), slices.Concat(known[:2], known[len(known)-versionsKept:]); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
