package schema

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const subjectPrefix = "skilltail.v1.events."

// AllSubjects matches the subject of every collector.
const AllSubjects = subjectPrefix + "*"

// EphemeralPrefix starts the id of a collector that many short-lived machines
// share, such as CI runners. Their sessions count, and they are no machines. A
// credential pins its id, so a collector can neither claim nor shed the mark.
const EphemeralPrefix = "_ephemeral-"

// IsEphemeral reports whether a collector's id starts with [EphemeralPrefix].
func IsEphemeral(collector string) bool { return strings.HasPrefix(collector, EphemeralPrefix) }

var collectorID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`) })

// Subject returns the NATS subject that a collector publishes to.
func Subject(collector string) string { return subjectPrefix + collector }

// CollectorOf returns the id of the collector that a subject belongs to.
func CollectorOf(subject string) (string, error) {
	id, ok := strings.CutPrefix(subject, subjectPrefix)
	if !ok || !collectorID().MatchString(id) {
		return "", fmt.Errorf("subject %q is not %s followed by 1 to 64 letters, digits, - or _", subject, subjectPrefix)
	}
	return id, nil
}
