//go:build !amd64 || purego

package jsonl

// nextQuote returns the position of the first quote from data[at] on, or -1.
func nextQuote(data []byte, at int) int { return nextQuotePortable(data, at) }
