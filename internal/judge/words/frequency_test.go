package words

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write frequency_counts.go from frequency.txt")

// frequency.txt has a word a line, and then its two counts. They are compiled in by
// term, since stemming them all would take every hook on a prompt 2 ms.
func TestCountsAreThoseOfTheWordList(t *testing.T) {
	list, err := os.ReadFile("frequency.txt")
	if err != nil {
		t.Fatal(err)
	}
	wellFormed := regexp.MustCompile(`^([^\t]+)\t(\d+)\t(\d+)\r?\n$`)
	rows := map[Term]string{}
	for line := range strings.Lines(string(list)) {
		fields := wellFormed.FindStringSubmatch(line)
		if fields == nil {
			t.Fatalf("malformed: %q", line)
		}
		for _, term := range termsOf(fields[1]) {
			rows[term] = fields[2] + ", " + fields[3]
		}
	}

	var want, got string
	for _, term := range slices.Sorted(maps.Keys(rows)) {
		want += fmt.Sprintf("\t{0x%016x, %s},\n", term, rows[term])
	}
	for _, c := range counts {
		got += fmt.Sprintf("\t{0x%016x, %d, %d},\n", c.term, c.prompts, c.descriptions)
	}
	if *update {
		const head = "// Code generated from frequency.txt by go test -update. DO NOT EDIT.\n\npackage words\n\n// counts is sorted by term.\n"
		if err := os.WriteFile("frequency_counts.go", []byte(head+"var counts = []count{\n"+want+"}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("frequency_counts.go is stale; run: go test ./internal/judge/words -update")
	}
}

func TestAnEverydayWordIsMoreFrequentThanARareOne(t *testing.T) {
	if common, seldom := termsOf("file")[0].Frequency(), termsOf("zeppelin")[0].Frequency(); common.Prompts <= seldom.Prompts {
		t.Errorf("file has %v and zeppelin %v", common, seldom)
	}
}
