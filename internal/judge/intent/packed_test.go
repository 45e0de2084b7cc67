package intent

import (
	"reflect"
	"testing"

	"github.com/skilltail/skilltail/internal/base/pack"
)

func TestAPackedProfileLosesNothing(t *testing.T) {
	want := NewProfile(Skill{
		Name:        "Save-Work",
		Description: `Saves the work. Use when the user says "wrap up" or "保存工作". Not for releases.`,
		Body:        "Write the notes, and then write the summary.",
		Examples:    []string{"keep this for tomorrow"},
		NotExamples: []string{"tag a release"},
	})
	for field, value := range reflect.ValueOf(*want).Fields() {
		if value.IsZero() {
			t.Errorf("the sample leaves %s empty", field.Name)
		}
	}
	got := new(Profile)
	if !pack.Read(pack.Write(want.Code), got.Code) || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
