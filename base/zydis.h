/*
 * Zydis, the decoder of x86 instructions. It is loaded when code is first decoded, so that no other
 * command waits for it.
 */
#pragma once

#include <Zydis/Zydis.h>

#include "base/error.h"

/* The functions that pmufs uses, without their prefix "Zydis". */
/* clang-format off */
#define ZYDIS_FUNCTIONS(X) \
	X(DecoderDecodeFull) \
	X(DecoderDecodeInstruction) \
	X(DecoderInit)
/* clang-format on */

#define ZYDIS_MEMBER(name) __typeof__(Zydis##name) *(name);

/* After zydis_load(), zydis.DecoderInit() is ZydisDecoderInit(), and so on. */
extern struct zydis {
	ZYDIS_FUNCTIONS(ZYDIS_MEMBER)
	ZydisDecoder decoder; /* For 64-bit code. Threads may share it. */
} zydis;

int zydis_load(struct error *err);
