/*
 * The machine code that pmufs puts into a program, and how it talks to pmufs.
 *
 * It asks with a marked call: getpid(), which even a program's own seccomp filter allows, with one
 * of these marks as its first argument. Unless pmufs answers, the real instruction's result stands.
 */
#pragma once

#include "emu/cpu/instruction.h"

/*
 * CPUID: the arguments after the mark are the address for four 32-bit results, the leaf, the host's
 * eax and ebx, the host's ecx and edx, and the subleaf.
 */
#define MARK_CPUID 0x706d7566734d4b00
/* RDPMC: the address for a 64-bit result, and the counter's number. pmufs answers 0. */
#define MARK_RDPMC 0x706d7566734d4b01
/*
 * The loader has mapped code: its address, the area for stubs, its size, the descriptor and the
 * offset. The area is 0 at first. If pmufs answers with BIT(AREA_WANTED_BIT), an address and, in
 * that address's low bits, a number of pages, the call is made again with what mmap() gave.
 */
#define MARK_LIBRARY 0x706d7566734d4b02
#define MARK_MASK (~UINT64_C(0xff))
#define AREA_WANTED_BIT 62

/* A function may keep data this far below its stack pointer. */
#define RED_ZONE_SIZE 128

struct routine {
	const uint8_t *code;
	size_t size;
};

/*
 * What stands in for a CPUID, an RDPMC or the loader's system call. It is called with the stack
 * pointer below the red zone, and puts that back when it returns.
 */
struct routine routine_for(enum instruction_kind kind);

/*
 * Code to run in place of what follows arch_prctl(). It maps an area and repeats that call. Its
 * last 16 bytes are for the area's address and size.
 */
struct routine routine_to_map_area(void);

/* Whether this build has them, which it does on x86-64. */
bool routines_exist(void);
