package access_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skilltail/skilltail/internal/centre/access"
)

func TestMistakesAreNamedAndHarmNothing(t *testing.T) {
	dir := t.TempDir()
	keys, creds := access.Keys(dir), filepath.Join(t.TempDir(), "a.creds")
	fails := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "eyJ") {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
	fails(keys.Enroll("a", creds), "enroll --init")
	check(t, keys.Init())
	before, err := os.ReadFile(filepath.Join(dir, "operator.nk"))
	check(t, err)

	fails(keys.Init(), "already holds keys")
	fails(keys.Enroll("a", filepath.Join(dir, "operator.nk")), "name another file")
	for _, id := range []string{"", "*", ">", "a.b", "a b", strings.Repeat("a", 65)} {
		fails(keys.Enroll(id, creds), "can't be a collector's id")
	}
	_, err = keys.Revoke(t.Context(), "nobody", "", "")
	fails(err, "never enrolled")
	_, err = access.CollectorID(filepath.Join(dir, access.IngestCreds))
	fails(err, "not a collector's")
	if after, _ := os.ReadFile(filepath.Join(dir, "operator.nk")); !bytes.Equal(before, after) {
		t.Error("the operator's key changed")
	}

	check(t, keys.Enroll("a", creds))
	if id, err := access.CollectorID(creds); id != "a" {
		t.Errorf("the credential is for %q, %v", id, err)
	}
	if info, _ := os.Stat(creds); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the credential's mode is %v", info.Mode())
	}
	whole, err := os.ReadFile(creds)
	check(t, err)
	_, err = access.CollectorID(string(whole))
	fails(err, "not its content")
	check(t, os.WriteFile(creds, whole[:len(whole)*2/3], 0o600))
	_, err = access.CollectorID(creds)
	fails(err, "not a whole NATS credentials file")
}
