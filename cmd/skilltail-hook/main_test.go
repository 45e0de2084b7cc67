package main

import (
	"os/exec"
	"strings"
	"testing"
)

// Every package that is linked is initialised on every tool call.
func TestLinksNoServer(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/skilltail/skilltail/"
	if !strings.Contains(string(listed), module+"cmd/internal/guard\n") {
		t.Fatalf("the guard is missing from:\n%s", listed)
	}
	for name := range strings.FieldsSeq(string(listed)) {
		for _, server := range []string{
			module + "collector", module + "dashboards", module + "internal/bus", module + "internal/centre",
			"github.com/ClickHouse/", "github.com/grafana/", "github.com/nats-io/", "github.com/prometheus/",
			"go.etcd.io/bbolt", "go.opentelemetry.io/", "google.golang.org/", "net/http",
		} {
			if strings.HasPrefix(name, server) {
				t.Errorf("the hook links %s", name)
			}
		}
	}
}
