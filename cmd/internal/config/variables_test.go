package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestVariablesFillOnlyTheNamedFlagsThatWereNotTyped(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	typed, left, unnamed := flags.String("listen", "", ""), flags.String("public-url", "", ""), flags.String("team", "", "")
	flags.Int("replicas", 0, "")
	for _, variable := range []string{"SKILLTAIL_LISTEN", "SKILLTAIL_PUBLIC_URL", "SKILLTAIL_TEAM", "SKILLTAIL_REPLICAS"} {
		t.Setenv(variable, "variable")
	}
	if err := flags.Parse([]string{"--listen=flag"}); err != nil {
		t.Fatal(err)
	}

	if err := ApplyVariables(flags, "listen", "public-url"); err != nil {
		t.Fatal(err)
	}
	if *typed != "flag" || *left != "variable" || *unnamed != "" {
		t.Errorf("got %q, %q and %q", *typed, *left, *unnamed)
	}
	err := ApplyVariables(flags, "replicas")
	if err == nil || err.Error() != "SKILLTAIL_REPLICAS: write a whole number" {
		t.Errorf("a bad value gave %v", err)
	}
}

func TestSecretComesFromItsFileElseItsVariable(t *testing.T) {
	t.Setenv("SKILLTAIL_READER_PASSWORD", "variable\n")
	file := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(file, []byte("file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{file: "file", "": "variable"} {
		if got, err := Secret("reader-password", given); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	_, err := Secret("reader-password", "hunter2")
	if err == nil || !strings.HasPrefix(err.Error(), "--reader-password-file: ") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a password in place of its file gave %v", err)
	}
}
