//go:build !purego

#include "textflag.h"

// func skipToLikelyAVX2(text []byte, word string) int
TEXT ·skipToLikelyAVX2(SB), NOSPLIT, $0-48
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), CX
	MOVQ word_base+24(FP), DI
	MOVQ word_len+32(FP), R8
	SUBQ R8, CX
	SUBQ $32, CX        // the last position at which a block may start
	DECQ R8
	MOVQ R8, R9
	SHRQ $1, R9
	VPBROADCASTB (DI), Y0
	VPBROADCASTB (DI)(R9*1), Y1
	VPBROADCASTB (DI)(R8*1), Y2
	ADDQ SI, R9         // the text, as the word's middle byte sees it
	ADDQ SI, R8         // and as its last does
	XORL AX, AX

block:
	CMPQ AX, CX
	JGT  done
	VPCMPEQB  (SI)(AX*1), Y0, Y3
	VPCMPEQB  (R9)(AX*1), Y1, Y4
	VPCMPEQB  (R8)(AX*1), Y2, Y5
	VPAND     Y3, Y4, Y3
	VPAND     Y3, Y5, Y3
	VPMOVMSKB Y3, DX
	TESTL DX, DX
	JNZ   found
	ADDQ  $32, AX
	JMP   block

found:
	TZCNTL DX, DX
	ADDQ   DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+40(FP)
	RET
