#include "textflag.h"

TEXT ·leafZero(SB), NOSPLIT, $0-12
	XORL AX, AX
	CPUID
	MOVL BX, ebx+0(FP)
	MOVL DX, edx+4(FP)
	MOVL CX, ecx+8(FP)
	RET
