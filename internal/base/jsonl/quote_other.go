//go:build !amd64 || purego

package jsonl

// nextQuote returns the position of the first quote from data[at] on, or -1.
func nextQuote(data []byte, at int) int { return nextQuotePortable(data, at) }

// find returns false: without vector code, marking a line costs more than it saves.
func (*lineMarks) find([]byte) bool { return false }
