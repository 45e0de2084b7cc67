//go:build unix && !linux

package jsonl

func preferHugePages([]byte) {}
