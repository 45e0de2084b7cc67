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

// func markAVX2(data []byte, quotes, stops *byte, backslashes uint64) uint64
TEXT ·markAVX2(SB), NOSPLIT, $0-56
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), CX
	MOVQ quotes+24(FP), DI
	MOVQ stops+32(FP), R8
	MOVQ backslashes+40(FP), R9
	SHRQ $6, CX
	JZ   done
	VPBROADCASTD marks<>+0(SB), Y0
	VPBROADCASTD marks<>+4(SB), Y1

block:
	VMOVDQU   (SI), Y2
	VMOVDQU   32(SI), Y3
	VPCMPEQB  Y2, Y0, Y4
	VPCMPEQB  Y3, Y0, Y5
	VPCMPEQB  Y2, Y1, Y2
	VPCMPEQB  Y3, Y1, Y3
	VPMOVMSKB Y4, AX
	VPMOVMSKB Y5, DX
	VPMOVMSKB Y2, BX
	VPMOVMSKB Y3, R10
	SHLQ $32, DX
	SHLQ $32, R10
	ORQ  DX, AX          // quotes
	ORQ  R10, BX         // backslashes
	LEAQ (AX)(BX*1), DX
	MOVQ DX, (R8)
	SHRQ $62, R9
	LEAQ (R9)(BX*4), R10 // a backslash two bytes before
	SHRQ $1, R9
	LEAQ (R9)(BX*2), DX  // a backslash just before
	NOTQ DX
	ORQ  R10, DX         // not exactly one
	ANDQ DX, AX
	MOVQ AX, (DI)
	MOVQ BX, R9
	ADDQ $64, SI
	ADDQ $8, DI
	ADDQ $8, R8
	DECQ CX
	JNZ  block
	VZEROUPPER

done:
	MOVQ R9, ret+48(FP)
	RET
