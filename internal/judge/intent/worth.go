package intent

// The thresholds, in units of a score. docs/requests.md says how they were chosen.
const (
	// askedAbove is the log of the odds from which a skill is asked for.
	askedAbove = -0.5
	// equalWithin is how far behind the best a skill still fits about equally.
	equalWithin = 1.0
	// plausibleWithin and relatedWithin are how far short of being asked for
	// those grades reach.
	plausibleWithin = 2.5
	relatedWithin   = 8.0
	// beyondDoubt is the score from which a prompt asks, however it is put.
	beyondDoubt = 6.0
	// outclassedBy is how much better than a skill a faintly alike one may fit,
	// and still have the same job.
	outclassedBy = 2.0
)

// The thresholds of likeness, which runs from 0 to 1.
const (
	// decisiveLikeness is that of an example that settles the matter.
	decisiveLikeness = 0.6
	// alike skills do the same job, and faintlyAlike ones do where a prompt fits both.
	alike        = 0.5
	faintlyAlike = 0.15
	// nearCopy skills have almost the same text.
	nearCopy = 0.8
)

// longPrompt is how many distinct words make a prompt hold some skill's words by chance.
const longPrompt = 30
