package stash

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/base/pack"
)

var today = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func valueFor(key string) string { return "the value of " + key }

// save is one process, which asks for some keys and puts others.
func save(t *testing.T, dir string, now time.Time, asked []string, put ...string) {
	s := In(dir)
	defer s.Close()
	for _, key := range asked {
		s.Get(key, func(c *pack.Coder) { pack.String(c, new(string)) })
	}
	for _, key := range put {
		s.Put(key, func(c *pack.Coder) { pack.String(c, new(valueFor(key))) })
	}
	if err := s.Save(now); err != nil {
		t.Error(err)
	}
}

// held returns those of the keys that a new process finds. Their values must be right.
func held(t *testing.T, dir string, keys ...string) (found []string) {
	s := In(dir)
	defer s.Close()
	for _, key := range keys {
		var value string
		if !s.Get(key, func(c *pack.Coder) { pack.String(c, &value) }) {
			continue
		}
		if value != valueFor(key) {
			t.Errorf("%s has %q", key, value)
		}
		found = append(found, key)
	}
	return found
}

func TestADamagedFileGivesNoWrongValueAndIsMended(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, fileName)
	keys := []string{"a", "b", "c"}
	save(t, dir, today, nil, keys...)
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	lost := 0
	for at := range whole {
		damaged := slices.Clone(whole)
		damaged[at] ^= 1 << random.IntN(8)
		if at%3 == 0 {
			damaged = damaged[:at]
		}
		if err := os.WriteFile(file, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		found := held(t, dir, keys...)
		missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(found, key) })
		lost += len(missing)
		save(t, dir, today, keys, missing...)
		if found := held(t, dir, keys...); !slices.Equal(found, keys) {
			t.Fatalf("after damage at byte %d, only %q came back", at, found)
		}
	}
	if lost == 0 {
		t.Error("no damage was noticed")
	}
}

func TestUnusedValuesGoFirst(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, today, nil, "used", "unused")
	save(t, dir, today.Add(lasts/2), nil, "recent")
	later := today.Add(lasts + time.Hour)
	save(t, dir, later, []string{"used"}, "new")
	if found := held(t, dir, "used", "unused", "recent", "new"); !slices.Equal(found, []string{"used", "recent", "new"}) {
		t.Errorf("after a month it holds %q", found)
	}

	var crowd []string
	for i := range maxEntries - 1 {
		crowd = append(crowd, strconv.Itoa(i))
	}
	save(t, dir, later, []string{"recent"}, crowd...)
	if found := held(t, dir, "used", "recent", "0"); !slices.Equal(found, []string{"recent", "0"}) {
		t.Errorf("when full it holds %q", found)
	}

	huge := strings.Repeat("x", maxBytes)
	save(t, dir, later, nil, huge, "small")
	if found := held(t, dir, huge, "small"); len(found) != 1 || found[0] != "small" {
		t.Errorf("of a huge and a small value, it holds %d", len(found))
	}
}

func TestProcessesMaySaveAtOnce(t *testing.T) {
	dir := t.TempDir()
	keys := strings.Fields("a b c d e f")
	var processes sync.WaitGroup
	for _, key := range keys {
		processes.Go(func() {
			for range 10 {
				s := In(dir)
				s.Put(key, func(c *pack.Coder) { pack.String(c, new(valueFor(key))) })
				_ = s.Save(today) // Windows can't replace a file that is open
				s.Close()
				held(t, dir, keys...)
			}
		})
	}
	processes.Wait()
	save(t, dir, today, nil, "last")
	if len(held(t, dir, "last")) == 0 {
		t.Error("a later process could not save")
	}
}
