package testenv

import (
	"fmt"
	"testing"
	"time"

	"github.com/skilltail/skilltail/internal/centre/store"
	"github.com/skilltail/skilltail/schema"
)

// UseOf returns a valid update, at revision 1, in which a session used a skill
// once.
func UseOf(session, skill string) schema.Update {
	at := time.Date(2026, 3, 4, 5, 6, 7, 8e6, time.UTC)
	return schema.Update{
		Context:  schema.Context{Agent: "claude-code", Session: session, StartedAt: at, Evidence: schema.EvidenceInferred},
		Revision: 1,
		Rows: schema.Rows{Uses: []schema.Use{{
			Row: schema.Row{ID: "call-1"}, At: at, Skill: skill, Dir: "~/.claude/skills/" + skill,
			Scope: schema.ScopePersonal, Via: schema.ViaTool, Part: schema.PartInstructions,
		}}},
	}
}

// Envelope wraps updates in an envelope of the current version.
func Envelope(updates ...schema.Update) *schema.Envelope {
	return &schema.Envelope{Version: schema.Version, Updates: updates}
}

// Answer returns a query's rows as text, such as "[[deploy 2] [notes 1]]", or
// its error's message.
func Answer(t testing.TB, s *store.Store, sql string) string {
	grid, err := s.Query(t.Context(), sql, nil)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(grid.Rows)
}
