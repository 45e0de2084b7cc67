package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLinksNoServer(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(listed), "github.com/skilltail/skilltail/collector\n") {
		t.Fatalf("the collector is missing from:\n%s", listed)
	}
	for name := range strings.FieldsSeq(string(listed)) {
		for _, server := range []string{"github.com/nats-io/nats-server", "github.com/ClickHouse/"} {
			if strings.HasPrefix(name, server) {
				t.Errorf("the collector links %s", name)
			}
		}
	}
}
