package config

import (
	"strings"

	"github.com/skilltail/skilltail/internal/judge/privacy"
)

// Patterns is a flag's list of patterns for repositories, as they were typed.
type Patterns []string

// Set adds a pattern, or several with commas between them. It refuses a malformed one.
func (p *Patterns) Set(typed string) error {
	if _, err := privacy.ParsePatterns(typed); err != nil {
		return err
	}
	*p = append(*p, strings.TrimSpace(typed))
	return nil
}

func (p *Patterns) String() string { return strings.Join(*p, ",") }

// Type names the value in help texts.
func (p *Patterns) Type() string { return "PATTERN" }

// GetSlice returns the patterns.
func (p *Patterns) GetSlice() []string { return *p }

// Repos holds the rules on which repositories' sessions are sent.
type Repos struct{ Include, Exclude Patterns }
