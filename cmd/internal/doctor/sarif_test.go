package doctor

import (
	"bytes"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/skilltail/skilltail/internal/testkit/testhome"
)

func TestSARIFSuitsCodeScanning(t *testing.T) {
	m := testhome.New(t)
	m.Write(testhome.Repo+"/tools/tides/SKILL.md", "---\nname: tides\n---\n")
	m.Link(project+"tides", testhome.Repo+"/tools/tides")
	var sarif bytes.Buffer
	if err := examine(t, m).WriteSARIF(&sarif, "1"); err != nil {
		t.Fatal(err)
	}
	run := gjson.Get(sarif.String(), "runs.0")
	result := run.Get(`results.#(ruleId=="description-missing")`)
	if uri := result.Get("locations.0.physicalLocation.artifactLocation.uri").Str; uri != "tools/tides/SKILL.md" {
		t.Errorf("the result is at %q, not at the link's target", uri)
	}
	if len(result.Get("partialFingerprints").Map()) == 0 {
		t.Errorf("no fingerprint: %s", result)
	}
	for _, rule := range run.Get("tool.driver.rules").Array() {
		if rule.Get("fullDescription.text").Str == "" {
			t.Errorf("no full description: %s", rule)
		}
	}
}
