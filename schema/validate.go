package schema

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MaxTextBytes is the length of the longest name, id or location in an event.
const MaxTextBytes = 512

// Validate reports the first field that breaks the format. Locations must be
// reduced: an absolute path is refused.
func (e *Envelope) Validate() error {
	if e.Version < 1 || e.Version > Version {
		return fmt.Errorf("envelope has version %d; want 1 to %d", e.Version, Version)
	}
	for i := range e.Updates {
		if err := e.Updates[i].Validate(); err != nil {
			return fmt.Errorf("updates[%d]: %w", i, err)
		}
	}
	for i := range e.Machines {
		if err := e.Machines[i].validate(); err != nil {
			return fmt.Errorf("machines[%d]: %w", i, err)
		}
	}
	return nil
}

// Validate reports the first field of the update that breaks the format.
func (u *Update) Validate() error {
	c := checker{keysOnly: u.Retracted}
	c.required("agent", u.Agent)
	c.required("session", u.Session)
	c.time("started_at", u.StartedAt)
	c.text("machine", u.Machine)
	c.text("team", u.Team)
	c.location("repo", u.Repo)
	c.text("branch", u.Branch)
	c.text("model", u.Model)
	oneOf(&c, "evidence", u.Evidence, EvidenceObserved, EvidenceInferred)
	if u.Revision == 0 {
		c.fail("revision", "is missing")
	}
	checkRows(&c, "sessions", u.Sessions)
	checkRows(&c, "uses", u.Uses)
	checkRows(&c, "failures", u.Failures)
	checkRows(&c, "writes", u.Writes)
	checkRows(&c, "shadows", u.Shadows)
	checkRows(&c, "verdicts", u.Verdicts)
	checkRows(&c, "decisions", u.Decisions)
	checkRows(&c, "checks", u.Checks)
	checkRows(&c, "requests", u.Requests)
	return c.err
}

func (r *Row) checkKey(c *checker) { c.required("id", r.ID) }

func (r *Verdict) checkKey(c *checker) {
	r.Row.checkKey(c)
	c.required("contest", r.Contest)
}

func (r *Session) check(c *checker) {
	c.location("cwd", r.Cwd)
	c.time("ended_at", r.EndedAt)
	c.text("agent_version", r.AgentVersion)
	oneOf(c, "source", r.Source, SourceTranscript, SourceHookLog)
	for _, name := range r.Bare {
		c.required("bare", name)
	}
	for _, name := range r.Unlisted {
		c.required("unlisted", name)
	}
}

func (r *Use) check(c *checker) {
	c.time("at", r.At)
	c.required("skill", r.Skill)
	c.copy("", r.Dir, r.Scope, r.Version)
	c.location("target", r.Target)
	c.script(r.File, r.FileVersion)
	c.route(r.Via, r.Part)
}

func (r *Failure) check(c *checker) {
	c.time("at", r.At)
	c.text("skill", r.Skill)
	c.location("dir", r.Dir)
	c.route(r.Via, r.Part)
	oneOf(c, "why", r.Why, WhyError, WhyDenied)
	c.script(r.File, r.FileVersion)
}

func (r *Write) check(c *checker) {
	c.time("at", r.At)
	c.required("skill", r.Skill)
	c.copy("", r.Dir, r.Scope, "")
	oneOf(c, "change", r.Change, ChangeCreated, ChangeEdited, ChangeDeleted)
}

func (r *Shadow) check(c *checker) {
	c.required("skill", r.Skill)
	c.copy("winner ", r.Winner, r.WinnerScope, r.WinnerVersion)
	c.copy("loser ", r.Loser, r.LoserScope, r.LoserVersion)
}

func (r *Verdict) check(c *checker) {
	oneOf(c, "outcome", r.Outcome, OutcomeIntended, OutcomeSubstituted, OutcomeBoth, OutcomeNeither)
	oneOf(c, "first", r.First, SideIntended, SideRival, "")
	oneOf(c, "offered", r.Offered, OfferWhole, OfferBare, OfferHidden, OfferUnknown)
	oneOf(c, "guard", r.Guard, GuardOff, GuardWarn, GuardAsk, GuardDeny, "")
	c.copy("intended ", r.IntendedDir, r.IntendedScope, r.IntendedVersion)
	c.text("rival", r.Rival)
	if r.Rival != "" || r.RivalDir != "" || r.RivalScope != "" || r.RivalVersion != "" {
		c.copy("rival ", r.RivalDir, r.RivalScope, r.RivalVersion)
	}
	if r.ChecksMet > r.ChecksDecided {
		c.fail("checks_met", "is more than checks_decided")
	}
}

// checker keeps the first fault. Its messages name the field and never quote
// the value, which may be the very text that must not be logged.
type checker struct {
	// role starts the names of the fields that are being checked, as in "rival dir".
	role     string
	keysOnly bool
	err      error
}

func checkRows[R any, P interface {
	*R
	checkKey(*checker)
	check(*checker)
}](c *checker, kind string, rows []R) {
	for i := 0; i < len(rows) && c.err == nil; i++ {
		row := P(&rows[i])
		row.checkKey(c)
		if !c.keysOnly {
			row.check(c)
		}
		if c.err != nil {
			c.err = fmt.Errorf("%s[%d]: %w", kind, i, c.err)
		}
	}
}

func (c *checker) fail(field, cause string) {
	if c.err == nil {
		c.err = fmt.Errorf("%s%s %s", c.role, field, cause)
	}
}

func (c *checker) text(field, value string) {
	switch {
	case len(value) > MaxTextBytes:
		c.fail(field, fmt.Sprintf("is longer than %d bytes", MaxTextBytes))
	case isPrintableASCII(value):
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		c.fail(field, "holds a control character or invalid UTF-8")
	}
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func (c *checker) required(field, value string) {
	if value == "" {
		c.fail(field, "is missing")
	}
	c.text(field, value)
}

func (c *checker) location(field, value string) {
	if strings.HasPrefix(value, "/") || len(value) > 2 && value[1] == ':' && (value[2] == '/' || value[2] == '\\') {
		c.fail(field, "is an absolute path")
	}
	c.text(field, value)
}

// time accepts the years that ClickHouse's Date can partition by.
func (c *checker) time(field string, value time.Time) {
	if year := value.UTC().Year(); year < 1970 || year > 2148 {
		c.fail(field, "is not between the years 1970 and 2148")
	}
}

func (c *checker) copy(role, dir string, scope Scope, version string) {
	c.role = role
	c.location("dir", dir)
	oneOf(c, "scope", scope, ScopeManaged, ScopePersonal, ScopeProject, ScopeNested, ScopePlugin, ScopeBundled, ScopeUnknown)
	c.text("version", version)
	c.role = ""
}

func (c *checker) route(via Via, part Part) {
	oneOf(c, "via", via, ViaTool, ViaUser, ViaRead, ViaShell, ViaPreload)
	oneOf(c, "part", part, PartInstructions, PartResource, PartScript)
}

func oneOf[T ~string](c *checker, field string, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		c.fail(field, fmt.Sprintf("is not one of %q", slices.Clone(allowed)))
	}
}
