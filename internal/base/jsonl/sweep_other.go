//go:build !amd64 || purego

package jsonl

// sweepers is empty: without vector code, listing quotes costs more than it saves.
func sweepers() []sweeper { return nil }
