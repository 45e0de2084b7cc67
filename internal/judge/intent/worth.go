package intent

// The thresholds, in units of a score. docs/requests.md says how they were chosen.
const (
	// askedAbove is the log of the odds from which a skill is asked for.
	askedAbove = -0.75
	// equalWithin is how far behind the best a skill still fits about equally.
	equalWithin = 1.0
	// plausibleWithin and relatedWithin are how far short of being asked for
	// those grades reach.
	plausibleWithin = 2.5
	relatedWithin   = 8.0
	// outclassedBy is how much better than a plausible skill an identical one
	// may fit, and still have the same job. It shrinks with their likeness.
	outclassedBy = 10.0
)

// The thresholds of likeness, which runs from 0 to 1.
const (
	// decisiveLikeness is that of an example that settles the matter.
	decisiveLikeness = 0.6
	// alike skills do the same job, and faintlyAlike ones do where a prompt fits both.
	alike        = 0.45
	faintlyAlike = 0.15
)
