//go:build !amd64 || purego

package jsonl

import "bytes"

func contains(text []byte, word string) bool { return bytes.Contains(text, []byte(word)) }
