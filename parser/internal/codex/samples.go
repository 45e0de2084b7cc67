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
			if stretch := bytes.Trim(text[:end], ` "`); len(stretch) > len(longest) {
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

func hashOf(text []byte) (hash uint32) {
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
	for range s.Size {
		weight *= hashBase
	}
	for i := s.Size; i < len(text) && hash != s.Hash; i++ {
		hash = hash*hashBase + uint32(text[i]) - weight*uint32(text[i-s.Size])
	}
	return hash == s.Hash
}
