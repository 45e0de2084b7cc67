//go:build !unix

package jsonl

// reserve gives nothing here, so long lines are held on the heap.
func reserve() []byte { return nil }

func unreserve([]byte) {}
