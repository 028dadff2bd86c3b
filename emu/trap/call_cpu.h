/* The calls through which a program's CPUID and RDPMC instructions reach us. */
#pragma once

#include "emu/trap/call.h"

/* ARCH_SET_FS, which only the headers for x86 have. */
#define X86_SET_THREAD_POINTER 0x1002

/* arch_prctl(ARCH_SET_FS), the moment at which a starting program is patched. */
int64_t call_set_thread_pointer(const struct call *call);
/* A getpid() with one of the marks of emu/cpu/routines.h. */
int64_t call_marked(const struct call *call);
