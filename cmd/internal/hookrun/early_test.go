package hookrun

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestNothingHereWaitsForTheNetworkPackages(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, late := range []string{"net", "net/url"} {
		if slices.Contains(strings.Fields(string(listed)), late) {
			t.Errorf("the hook imports %s, so the servers' packages are initialised before it", late)
		}
	}
}
