//go:build !purego

#include "textflag.h"

DATA marks<>+0(SB)/4, $0x22222222 // quotes
DATA marks<>+4(SB)/4, $0x5c5c5c5c // backslashes
GLOBL marks<>(SB), RODATA|NOPTR, $8

// func skipTextAVX2(data []byte, at int) int
TEXT ·skipTextAVX2(SB), NOSPLIT, $0-40
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), CX
	MOVQ at+24(FP), AX
	SUBQ $32, CX
	VPBROADCASTD marks<>+0(SB), Y0
	VPBROADCASTD marks<>+4(SB), Y1

block:
	CMPQ AX, CX
	JGT  done
	VPCMPEQB  (SI)(AX*1), Y0, Y2   // a quote
	VPCMPEQB  -1(SI)(AX*1), Y1, Y3 // a backslash before it
	VPCMPEQB  -2(SI)(AX*1), Y1, Y4 // another before that
	VPANDN    Y3, Y4, Y3           // exactly one backslash
	VPANDN    Y2, Y3, Y2           // a quote that may close the string
	VPMOVMSKB Y2, DX
	TESTL DX, DX
	JNZ   found
	ADDQ  $32, AX
	JMP   block

found:
	TZCNTL DX, DX
	ADDQ   DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
