//go:build !purego

package jsonl

import "golang.org/x/sys/cpu"

// sweepers returns those that this processor can run, the fastest first.
func sweepers() (usable []sweeper) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasPOPCNT {
		return nil
	}
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2 {
		usable = append(usable, sweepAVX512)
	}
	return append(usable, sweepAVX2)
}

//go:noescape
func sweepAVX2(state *sweepState, text []byte, quotes []int32) (atNewline bool)

//go:noescape
func sweepAVX512(state *sweepState, text []byte, quotes []int32) (atNewline bool)
