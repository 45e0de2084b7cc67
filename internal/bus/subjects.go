package bus

// Laptops ask the centre's desk on these subjects. A credential pins the last
// part, so the desk takes it as the asker's identity.
const (
	joinPrefix   = "skilltail.v1.join."
	policyPrefix = "skilltail.v1.policy."

	AllJoinSubjects   = joinPrefix + "*"
	AllPolicySubjects = policyPrefix + "*"
)

// JoinSubject returns the subject on which a token's holders ask to join.
func JoinSubject(invite string) string { return joinPrefix + invite }

// JoinInboxPrefix returns the prefix of the subjects on which they are answered.
func JoinInboxPrefix(invite string) string { return "skilltail.v1.joined." + invite }

// PolicySubject returns the subject on which a collector asks for its policy.
// The answer comes below its InboxPrefix.
func PolicySubject(collector string) string { return policyPrefix + collector }
