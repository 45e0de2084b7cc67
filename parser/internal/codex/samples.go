package codex

import "bytes"

const (
	sampleWindow   = 512
	maxSampleBytes = 48
	hashBase       = 16777619
)

// sample recognises a stretch of a command's output in a script's, without
// holding its text. Both are searched undecoded: a stretch has no escapes, so it
// looks the same however often it was wrapped in JSON.
type sample struct {
	Size int    `json:"size"`
	Hash uint32 `json:"hash"`
}

// samplesOf takes the longest stretch near the start, the middle and the end of
// a JSON string, since a script or Codex may cut any of them.
func samplesOf(quoted []byte) (samples []sample) {
	if len(quoted) < 2 || quoted[0] != '"' {
		return nil
	}
	text := quoted[1 : len(quoted)-1]
	starts := []int{0, len(text) / 2, len(text) - sampleWindow}
	if len(text) <= sampleWindow {
		starts = starts[:1]
	}
	samples = make([]sample, 0, len(starts))
	for _, start := range starts {
		if stretch := longestStretch(text[start:min(len(text), start+sampleWindow)]); len(stretch) > 0 {
			stretch = stretch[:min(len(stretch), maxSampleBytes)]
			samples = append(samples, sample{len(stretch), hashOf(stretch)})
		}
	}
	return samples
}

// longestStretch stops at the first that fills a sample.
func longestStretch(text []byte) (longest []byte) {
	for len(text) > len(longest) && len(longest) < maxSampleBytes {
		end := bytes.IndexByte(text, '\\')
		if end < 0 {
			end = len(text)
		}
		if end > len(longest) {
			if stretch := trimmed(text[:end]); len(stretch) > len(longest) {
				longest = stretch
			}
		}
		escape := len(`\n`)
		if end+1 < len(text) && text[end+1] == 'u' {
			escape = len(`\u0000`)
		}
		text = text[min(end+escape, len(text)):]
	}
	return longest
}

// trimmed is bytes.Trim of spaces and quotes, which would build a set for each stretch.
func trimmed(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '"') {
		text = text[1:]
	}
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '"') {
		text = text[:len(text)-1]
	}
	return text
}

// hashOf takes four bytes in a step, since each step must wait for the one before.
func hashOf(text []byte) (hash uint32) {
	const (
		base2 = hashBase * hashBase % (1 << 32)
		base3 = base2 * hashBase % (1 << 32)
		base4 = base3 * hashBase % (1 << 32)
	)
	for ; len(text) >= 4; text = text[4:] {
		hash = hash*base4 + (uint32(text[0])*base3 + uint32(text[1])*base2 + uint32(text[2])*hashBase + uint32(text[3]))
	}
	for _, b := range text {
		hash = hash*hashBase + uint32(b)
	}
	return hash
}

// isIn searches with a rolling hash.
func (s sample) isIn(text []byte) bool {
	if s.Size <= 0 || len(text) < s.Size {
		return false
	}
	hash, weight := hashOf(text[:s.Size]), uint32(1)
	for power, rest := uint32(hashBase), s.Size; rest > 0; power, rest = power*power, rest/2 {
		if rest%2 == 1 {
			weight *= power
		}
	}
	for i, entering := range text[s.Size:] {
		if hash == s.Hash {
			break
		}
		hash = hash*hashBase + (uint32(entering) - weight*uint32(text[i]))
	}
	return hash == s.Hash
}
