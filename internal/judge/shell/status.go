package shell

import "slices"

// A status is what can be said of an exit status beforehand. The zero status
// is certain success.
type status struct {
	// fails is certain failure.
	fails bool
	// needs are paths whose absence makes it fail with a message, and tested
	// those whose absence makes it fail silently.
	needs, tested []string
	// opaque is set if it can fail for other reasons.
	opaque bool
	// negated turns needs, tested and opaque into the conditions of failure.
	negated bool
	// deciding are the accesses whose failure becomes this status, and final
	// the ones among them that come last.
	deciding, final []int
}

func certainly(succeeds bool) status { return status{fails: !succeeds} }

func (s status) succeeds() bool {
	return !s.fails && !s.opaque && len(s.needs)+len(s.tested)+len(s.deciding) == 0
}

func (s status) not() status {
	if s.fails || s.succeeds() {
		return certainly(s.fails)
	}
	return status{needs: s.needs, tested: s.tested, opaque: s.opaque, negated: !s.negated}
}

// and is the status of `s && next`.
func (s status) and(next status) status {
	switch {
	case s.fails || next.succeeds():
		return s
	case s.succeeds() || next.fails:
		return next
	case s.negated:
		s = status{opaque: true}
	}
	if next.negated {
		next = status{opaque: true}
	}
	return status{
		needs: merge(s.needs, next.needs), tested: merge(s.tested, next.tested), opaque: s.opaque || next.opaque,
		deciding: append(s.deciding, next.deciding...), final: next.final,
	}
}

// or is the status of `s || next`.
func (s status) or(next status) status {
	switch {
	case s.fails || next.succeeds():
		return next
	case s.succeeds() || next.fails:
		return s
	}
	return status{needs: next.needs, opaque: true, deciding: next.deciding, final: next.final}
}

// A guard is the condition under which a statement runs. Access explains its fields.
type guard struct {
	needs, tested, unless []string
	gated, fallback       bool
}

// after narrows g to the runs in which s succeeded, or failed.
func (g guard) after(s status, succeeded bool) guard {
	switch {
	case s.fails || s.succeeds():
	case succeeded != s.negated:
		g.needs, g.tested, g.gated = merge(g.needs, s.needs), merge(g.tested, s.tested), g.gated || s.opaque
	case s.negated && len(s.needs)+len(s.tested) == 0:
		g.gated = true
	default:
		g.fallback, g.unless = true, merge(s.needs, s.tested)
	}
	return g
}

// needing narrows g to the runs in which a path, if it is known, was there.
func (g guard) needing(path string) guard {
	if path != "" {
		g.needs = merge(g.needs, []string{path})
	}
	return g
}

// merge joins two lists of paths and keeps the latest. It changes neither.
func merge(a, b []string) []string {
	for _, p := range b[max(0, len(b)-maxConditions):] {
		if !slices.Contains(a, p) {
			a = append(slices.Clip(a), p)
		}
	}
	return a[max(0, len(a)-maxConditions):]
}
