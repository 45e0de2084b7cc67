package fault

import (
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestOneBadFileDoesNotBuryAnother(t *testing.T) {
	var log Log
	for line := range keptPerFile + 3 {
		log.Report(Fault{File: "a", Line: line + 1, Cause: "cut short"})
	}
	log.Report(Fault{File: "b\x1b", Cause: "unreadable"})
	var out strings.Builder
	log.Print(&out)
	want := "warning: a:5: cut short\nwarning: b\ufffd: unreadable\nwarning: 3 more, not shown; everything else was read\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want it to end in %q", out.String(), want)
	}
}

func TestLogCountsAllAndKeepsFew(t *testing.T) {
	told := 0
	log := Log{OnKept: func(Fault) { told++ }}
	var group sync.WaitGroup
	for i := range 2 * keptInAll {
		group.Go(func() { log.Report(Fault{File: strconv.Itoa(i)}) })
	}
	group.Wait()
	if log.Count() != 2*keptInAll || len(log.Kept()) != keptInAll || told != keptInAll {
		t.Errorf("counted %d, kept %d, told of %d", log.Count(), len(log.Kept()), told)
	}
}
