package schema

// Result says whether a session kept a constraint.
type Result string

// The results. ResultUnknown means that the model is in mid-turn and may yet meet
// the constraint, or that a command that ran couldn't be followed.
const (
	ResultMet     Result = "met"
	ResultBroken  Result = "broken"
	ResultUnknown Result = "unknown"
)

// Check is one constraint of a contest, judged in a session that has a verdict.
type Check struct {
	Row
	Contest    string `json:"contest"`
	Constraint string `json:"constraint"`
	// Exclusive is set where the policy says that no rival asks for the same.
	Exclusive bool   `json:"exclusive"`
	Result    Result `json:"result"`
	// Outcome and the three flags after it are the verdict's.
	Outcome     Outcome `json:"outcome"`
	Asked       bool    `json:"asked"`
	Deliberate  bool    `json:"deliberate"`
	Maintenance bool    `json:"maintenance"`
}

func (r *Check) check(c *checker) {
	c.required("contest", r.Contest)
	c.required("constraint", r.Constraint)
	oneOf(c, "result", r.Result, ResultMet, ResultBroken, ResultUnknown)
	oneOf(c, "outcome", r.Outcome, OutcomeIntended, OutcomeSubstituted, OutcomeBoth, OutcomeNeither)
}
