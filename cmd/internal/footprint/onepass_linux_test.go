package footprint

import (
	"os"
	"regexp"
	"runtime"
	"runtime/metrics"
	"testing"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func mappingsThatPreferHugePages(t *testing.T) int {
	text, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	return len(regexp.MustCompile(`VmFlags:.* hg`).FindAll(text, -1))
}

func TestTrimEndsThePass(t *testing.T) {
	t.Setenv("GOGC", "")
	usualPercent, usualMappings := gcPercent(), mappingsThatPreferHugePages(t)
	TuneForOnePass()
	if pass.undo == nil {
		t.Skip("a process has only one pass, and an earlier run of this test has had it")
	}
	if gcPercent() == usualPercent {
		t.Error("the pass doesn't pace the garbage collector")
	}
	Trim()
	runtime.GC()
	if percent, mappings := gcPercent(), mappingsThatPreferHugePages(t); percent != usualPercent || mappings != usualMappings {
		t.Errorf("GOGC is %d and %d mappings prefer huge pages, want %d and %d", percent, mappings, usualPercent, usualMappings)
	}
}
