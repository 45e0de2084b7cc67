package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// FailOn lists what makes a run fail: a severity, which stands for itself and
// anything graver, or a rule. It is a command-line flag's value.
type FailOn []string

func (f *FailOn) String() string { return strings.Join(*f, ",") }

// Type names the value in help texts.
func (f *FailOn) Type() string { return "WHAT" }

// Set adds severities and rules, separated by commas.
func (f *FailOn) Set(text string) error {
	known := []string{string(Error), string(Warning), string(Note), likelyRival}
	for _, info := range rules {
		known = append(known, string(info.rule))
	}
	for word := range strings.SplitSeq(strings.ToLower(text), ",") {
		if word = strings.TrimSpace(word); !slices.Contains(known, word) {
			return fmt.Errorf("%q is no severity or rule; choose from %s", word, strings.Join(known, ", "))
		}
		*f = append(*f, word)
	}
	return nil
}

// Fails reports whether any finding is one to fail on. A suggestion is one
// only under likely-rival, and only while no contest covers it.
func (r *Report) Fails(on FailOn) bool {
	if slices.Contains(on, likelyRival) && slices.ContainsFunc(r.Rivals, func(pair Rival) bool { return !pair.Declared }) {
		return true
	}
	for _, word := range on {
		least := Severity(word).rank()
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule == Rule(word) || least >= 0 && f.Severity.rank() >= least }) {
			return true
		}
	}
	return false
}
