//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA sought<>+0(SB)/4, $0x22222222  // quotes
DATA sought<>+4(SB)/4, $0x5c5c5c5c  // backslashes
DATA sought<>+8(SB)/4, $0x0a0a0a0a  // newlines
DATA sought<>+12(SB)/4, $0x3a3a3a3a // colons
GLOBL sought<>(SB), RODATA|NOPTR, $16

// The numbers from 0 to 63.
DATA positions<>+0(SB)/8, $0x0706050403020100
DATA positions<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA positions<>+16(SB)/8, $0x1716151413121110
DATA positions<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA positions<>+32(SB)/8, $0x2726252423222120
DATA positions<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA positions<>+48(SB)/8, $0x3736353433323130
DATA positions<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL positions<>(SB), RODATA|NOPTR, $64

// The two sweepers differ only in how they make a block's bit masks, and in how
// they list the bits of one. They share these registers, and the steps below.
#define LINE     SI  // where the line would start
#define OFFSET   R8  // the block's place in the line
#define LAST     R9  // the last offset at which a block may start
#define LIST     DI  // where the next quote goes
#define FULL     R10 // where the list no longer has room for a block
#define BEFORE   R11 // the backslashes of the block before
#define ESCAPES  R12 // as in sweepState
#define QUOTES   AX
#define SLASHES  BX
#define NEWLINES CX
#define AFTER    DX  // the bytes that follow a backslash

// ENTER needs the state in R13, the text in LINE and LAST, and the list in LIST and FULL.
#define ENTER \
	MOVQ sweepState_offset(R13), OFFSET       \
	SUBQ OFFSET, LINE                         \
	LEAQ -65(LAST)(OFFSET*1), LAST            \
	LEAQ -256(LIST)(FULL*4), FULL             \
	MOVQ sweepState_count(R13), AX            \
	LEAQ (LIST)(AX*4), LIST                   \
	MOVQ sweepState_backslashes(R13), BEFORE  \
	MOVQ sweepState_escapes(R13), ESCAPES     \
	XORL NEWLINES, NEWLINES

// DROP_ESCAPED takes the quotes that follow exactly one backslash out of QUOTES.
#define DROP_ESCAPED \
	SHRQ  $62, BEFORE               \
	LEAQ  (BEFORE)(SLASHES*4), R14  \
	SHRQ  $1, BEFORE                \
	LEAQ  (BEFORE)(SLASHES*2), AFTER \
	ANDNQ AFTER, R14, R14           \
	ANDNQ QUOTES, R14, QUOTES       \
	MOVQ  SLASHES, BEFORE

// CUT_AT_NEWLINE takes those of later lines out of QUOTES.
#define CUT_AT_NEWLINE \
	BLSMSKQ NEWLINES, R14 \
	ANDQ    R14, QUOTES

// NOTE_ESCAPED_KEYS needs the bytes that precede a colon in R14. Adding the
// backslashes to all that is no quote carries a bit from each to the next quote.
#define NOTE_ESCAPED_KEYS \
	ANDNQ R14, AFTER, R14                  \
	ANDQ  QUOTES, R14                      \
	MOVQ  QUOTES, AFTER                    \
	NOTQ  AFTER                            \
	NEGQ  ESCAPES                          \
	ADCQ  SLASHES, AFTER                   \
	SBBQ  ESCAPES, ESCAPES                 \
	ANDQ  AFTER, R14                       \
	ORQ   R14, sweepState_escapedKeys(R13)

// LEAVE_SWEEP needs the list's start in AX.
#define LEAVE_SWEEP \
	VZEROUPPER                               \
	MOVQ OFFSET, sweepState_offset(R13)      \
	SUBQ AX, LIST                            \
	SHRQ $2, LIST                            \
	MOVQ LIST, sweepState_count(R13)         \
	MOVQ BEFORE, sweepState_backslashes(R13) \
	MOVQ ESCAPES, sweepState_escapes(R13)

// EQUAL_AVX2 sets a bit of mask for each byte of Y4 and Y5 that is the sought one.
#define EQUAL_AVX2(sought, mask) \
	VPCMPEQB  Y4, sought, Y6 \
	VPCMPEQB  Y5, sought, Y7 \
	VPMOVMSKB Y6, mask       \
	VPMOVMSKB Y7, R15        \
	SHLQ      $32, R15       \
	ORQ       R15, mask

// LIST_LOWEST moves the lowest bit of QUOTES to a place in the list at R14.
#define LIST_LOWEST(place) \
	TZCNTQ QUOTES, R15     \
	ADDL   OFFSET, R15     \
	MOVL   R15, place(R14) \
	BLSRQ  QUOTES, QUOTES

// func sweepAVX2(state *sweepState, text []byte, quotes []int32) (atNewline bool)
TEXT ·sweepAVX2(SB), NOSPLIT, $0-57
	MOVQ state+0(FP), R13
	MOVQ text_base+8(FP), LINE
	MOVQ text_len+16(FP), LAST
	MOVQ quotes_base+32(FP), LIST
	MOVQ quotes_len+40(FP), FULL
	ENTER
	VPBROADCASTD sought<>+0(SB), Y0
	VPBROADCASTD sought<>+4(SB), Y1
	VPBROADCASTD sought<>+8(SB), Y2
	VPBROADCASTD sought<>+12(SB), Y3

room:
	CMPQ LIST, FULL
	JGE  done

block:
	CMPQ    OFFSET, LAST
	JGT     done
	VMOVDQU (LINE)(OFFSET*1), Y4
	VMOVDQU 32(LINE)(OFFSET*1), Y5
	EQUAL_AVX2(Y0, QUOTES)
	EQUAL_AVX2(Y1, SLASHES)
	EQUAL_AVX2(Y2, NEWLINES)
	DROP_ESCAPED
	MOVQ QUOTES, R14
	ORQ  NEWLINES, R14
	JNZ  marked
	ORQ  SLASHES, ESCAPES
	ADDQ $64, OFFSET
	JMP  block

marked:
	CUT_AT_NEWLINE
	VMOVDQU 1(LINE)(OFFSET*1), Y4
	VMOVDQU 33(LINE)(OFFSET*1), Y5
	EQUAL_AVX2(Y3, R14)
	NOTE_ESCAPED_KEYS
	MOVQ    LIST, R14
	POPCNTQ QUOTES, R15
	LEAQ    (LIST)(R15*4), LIST

list:
	// Eight at a time, whether or not there are as many, since a branch costs more.
	LIST_LOWEST(0)
	LIST_LOWEST(4)
	LIST_LOWEST(8)
	LIST_LOWEST(12)
	LIST_LOWEST(16)
	LIST_LOWEST(20)
	LIST_LOWEST(24)
	LIST_LOWEST(28)
	LEAQ   32(R14), R14
	JNZ    list
	ADDQ   $64, OFFSET
	TESTQ  NEWLINES, NEWLINES
	JZ     room
	TZCNTQ NEWLINES, R14
	LEAQ   -64(OFFSET)(R14*1), OFFSET

done:
	MOVQ  quotes_base+32(FP), AX
	LEAVE_SWEEP
	TESTQ NEWLINES, NEWLINES
	SETNE atNewline+56(FP)
	RET

// func sweepAVX512(state *sweepState, text []byte, quotes []int32) (atNewline bool)
TEXT ·sweepAVX512(SB), NOSPLIT, $0-57
	MOVQ state+0(FP), R13
	MOVQ text_base+8(FP), LINE
	MOVQ text_len+16(FP), LAST
	MOVQ quotes_base+32(FP), LIST
	MOVQ quotes_len+40(FP), FULL
	ENTER
	VPBROADCASTD sought<>+0(SB), Z0
	VPBROADCASTD sought<>+4(SB), Z1
	VPBROADCASTD sought<>+8(SB), Z2
	VPBROADCASTD sought<>+12(SB), Z3
	VMOVDQU8     positions<>(SB), Z8

room:
	CMPQ LIST, FULL
	JGE  done

block:
	CMPQ     OFFSET, LAST
	JGT      done
	VMOVDQU8 (LINE)(OFFSET*1), Z4
	VPCMPEQB Z4, Z0, K1
	VPCMPEQB Z4, Z1, K2
	VPCMPEQB Z4, Z2, K3
	KMOVQ    K1, QUOTES
	KMOVQ    K2, SLASHES
	KMOVQ    K3, NEWLINES
	DROP_ESCAPED
	MOVQ QUOTES, R14
	ORQ  NEWLINES, R14
	JNZ  marked
	ORQ  SLASHES, ESCAPES
	ADDQ $64, OFFSET
	JMP  block

marked:
	CUT_AT_NEWLINE
	VPCMPEQB 1(LINE)(OFFSET*1), Z3, K1
	KMOVQ    K1, R14
	NOTE_ESCAPED_KEYS
	MOVQ          LIST, R14
	POPCNTQ       QUOTES, R15
	LEAQ          (LIST)(R15*4), LIST
	KMOVQ         QUOTES, K1
	VPCOMPRESSB.Z Z8, K1, Z5
	VPBROADCASTD  OFFSET, Z6

list:
	// Sixteen at a time, whether or not there are as many.
	VPMOVZXBD X5, Z7
	VPADDD    Z6, Z7, Z7
	VMOVDQU32 Z7, (R14)
	VALIGND   $4, Z5, Z5, Z5
	ADDQ      $64, R14
	CMPQ      R14, LIST
	JLT       list
	ADDQ      $64, OFFSET
	TESTQ     NEWLINES, NEWLINES
	JZ        room
	TZCNTQ    NEWLINES, R14
	LEAQ      -64(OFFSET)(R14*1), OFFSET

done:
	MOVQ  quotes_base+32(FP), AX
	LEAVE_SWEEP
	TESTQ NEWLINES, NEWLINES
	SETNE atNewline+56(FP)
	RET
