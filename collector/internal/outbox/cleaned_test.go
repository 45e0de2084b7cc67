package outbox

import (
	"strings"
	"testing"

	"github.com/skilltail/skilltail/schema"
)

func TestEnvelopeThatRelease1QueuedLeavesClean(t *testing.T) {
	const queued = `{"version":1,"updates":[{"agent":"a","session":"s","started_at":"2026-03-04T05:06:07Z",` +
		`"model":"/home/zelda/big.gguf","evidence":"observed","revision":9223372036854775809}]}`
	sent := cleaned([]byte(queued))
	envelope, err := schema.Decode(sent)
	if err != nil || strings.Contains(string(sent), "zelda") || envelope.Updates[0].Revision != 1<<63+1 {
		t.Errorf("sent %s: %v", sent, err)
	}
	if harmless := strings.Replace(queued, "/home/zelda/", "", 1); string(cleaned([]byte(harmless))) != harmless {
		t.Error("an envelope with nothing to clean was rewritten")
	}
}
