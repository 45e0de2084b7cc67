package guard_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheCacheChangesNoAnswerAndHoldsNoPrompt(t *testing.T) {
	w := claudeWorld(t, reminding)
	if !w.Host().Disk.KeepsStamps("/") {
		t.Skip("this file system has no stamps")
	}
	describeHandover(w)
	time.Sleep(60 * time.Millisecond) // what has only just changed is not cached
	dir := filepath.Join(w.guard.DataDir, "hook-cache")
	file := filepath.Join(dir, "values")
	answersAsUsual := func() {
		t.Helper()
		w.passes(w.start())
		reply := w.prompt("Write a handover for the next shift, Zanzibar")
		w.warns(reply, `skill \"handover\"`)
		if strings.Contains(reply, "fault") {
			t.Error(reply)
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	// The first calls fill it, and the next find all that they need.
	answersAsUsual()
	kept, err := os.ReadFile(file)
	must(err)
	if !bytes.Contains(kept, []byte(w.intended)) || bytes.Contains(bytes.ToLower(kept), []byte("zanzibar")) {
		t.Errorf("the cache holds %q", kept)
	}
	before, err := os.Stat(file)
	must(err)
	answersAsUsual()
	after, err := os.Stat(file)
	must(err)
	if !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		t.Error("the cache was written again, though no skill had changed")
	}

	// Then it is cut short, and then a file stands in its folder's place.
	must(os.WriteFile(file, kept[:len(kept)/2], 0o600))
	answersAsUsual()
	must(os.RemoveAll(dir))
	must(os.WriteFile(dir, nil, 0o600))
	answersAsUsual()
}

func TestASlowCacheIsNoFault(t *testing.T) {
	// On a prompt with nothing to log, the clock is asked only for saving the cache.
	synctest.Test(t, func(t *testing.T) {
		w := claudeWorld(t, denyRivals)
		w.guard.Now = func() time.Time {
			time.Sleep(time.Hour)
			return time.Now()
		}
		began := time.Now()
		w.passes(w.prompt("Why does the importer crash?"))
		if took := time.Since(began); took != w.guard.Deadline {
			t.Errorf("the answer came after %s", took)
		}
		time.Sleep(2 * time.Hour)
	})
}
