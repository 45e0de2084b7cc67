package schema_test

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/skilltail/skilltail/schema"
)

func TestThePrivacyPageListsEveryField(t *testing.T) {
	page, err := os.ReadFile("../docs/privacy.md")
	if err != nil {
		t.Fatal(err)
	}
	var visit func(reflect.Type)
	visit = func(structType reflect.Type) {
		for field := range structType.Fields() {
			inner := field.Type
			for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
				inner = inner.Elem()
			}
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); inner.Kind() == reflect.Struct && inner != reflect.TypeFor[time.Time]() {
				visit(inner)
			} else if !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("docs/privacy.md doesn't list %s, of %s", name, structType.Name())
			}
		}
	}
	visit(reflect.TypeFor[schema.Envelope]())
}
