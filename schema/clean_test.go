package schema_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/schema"
)

func TestDecodeCleansWhatAnOlderCollectorQueued(t *testing.T) {
	for _, c := range []struct{ field, sent, want string }{
		{"Model", "/home/ann/models/qwen.gguf", "qwen.gguf"},
		{"Model", `C:\Users\Ann Lee\qwen.gguf`, "qwen.gguf"},
		{"Model", `\\wsl$\Ubuntu\home\ann`, "~"},
		{"Model", "/mnt/c/Users/ann/", "~"},
		{"Model", "openai//srv/ann/qwen", "openai/qwen"},
		{"Model", "file:///Users/ann/qwen", "qwen"},
		{"Model", "local/home/ann/qwen", "local/~/qwen"},
		{"Model", "accounts/acme/models/qwen3:8b", "accounts/acme/models/qwen3:8b"},
		{"Repo", "nas.example/home/ann/git/notes", "nas.example/~/git/notes"},
		{"Repo", "nas.example/volume1/homes/ann/notes", "nas.example/volume1/~/notes"},
		{"Repo", "nas.example/~ann/notes", "nas.example/~/notes"},
		{"Repo", "-Users-ann-lee-shop", "~"},
		{"Repo", "github.com/home/shop", "github.com/home/shop"},
		{"Repo", "github.com/acme/my-home-page", "github.com/acme/my-home-page"},
		{"Branch", "fix in /Users/ann/shop", "fix in shop"},
		{"Branch", "wip/mnt/c/Users/ann/shop", "wip/~/shop"},
		{"Branch", "feature/home/banner", "feature/home/banner"},
		{"Branch", "app/(shop)/users/list", "app/(shop)/users/list"},
		{"Team", "/payments", "/payments"},
	} {
		queued, err := schema.Decode([]byte(version1))
		if err != nil {
			t.Fatal(err)
		}
		reflect.ValueOf(&queued.Updates[0]).Elem().FieldByName(c.field).SetString(c.sent)
		data, _ := json.Marshal(queued)
		read, err := schema.Decode(data)
		if err != nil {
			t.Fatalf("%s %q: %v", c.field, c.sent, err)
		}
		if got := reflect.ValueOf(read.Updates[0]).FieldByName(c.field).String(); got != c.want {
			t.Errorf("%s %q became %q, want %q", c.field, c.sent, got, c.want)
		}
		if read.Clean() || read.Validate() != nil {
			t.Errorf("%s %q: cleaning is not finished, or broke the envelope", c.field, c.sent)
		}
	}
}

// fill gives every list one item, and every text the same value.
func fill(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(text)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), text)
	case reflect.Struct:
		for field, member := range value.Fields() {
			if field.IsExported() {
				fill(member, text)
			}
		}
	}
}

func TestCleanReachesEveryText(t *testing.T) {
	for _, text := range []string{"/home/zelda", `at C:\Users\zelda\a`, "/nfs/u/zelda", "copy/nfs/u/zelda/a"} {
		var envelope schema.Envelope
		fill(reflect.ValueOf(&envelope).Elem(), text)
		changed := envelope.Clean("/nfs/u/zelda")
		if data, _ := json.Marshal(envelope); !changed || strings.Contains(string(data), "zelda") {
			t.Errorf("%q is still in %s", text, data)
		}
	}
}
