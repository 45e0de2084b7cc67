package doctor

import (
	"strings"

	"github.com/skilltail/skilltail/internal/judge/session"
)

// Named returns the skills that a policy means by a name.
func (r *Report) Named(name string) (found []Skill) {
	for _, s := range r.Skills {
		if strings.EqualFold(s.Name, name) || s.copy != nil && session.GoesBy(s.copy, name) {
			found = append(found, s)
		}
	}
	return found
}
