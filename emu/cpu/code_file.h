/* What is to be patched in one program or library, wherever it is mapped. */
#pragma once

#include "emu/cpu/detour.h"

/* A CPUID or an RDPMC that no detour is safe for. */
struct left_site {
	uint64_t address;
	enum instruction_kind kind;
	const char *why;
};

/* An executable segment that holds a site. */
struct code_segment {
	uint64_t offset; /* In the file. */
	struct address_range code;
	struct address_range spare; /* The rest of its last page, if nothing else lies there. */
	struct detours detours;
	VEC(struct left_site) left;
};

enum code_role {
	CODE_OTHER,
	CODE_GLIBC,
	CODE_LOADER,
};

enum scan_goal {
	FIND_INSTRUCTIONS, /* CPUID and RDPMC. glibc's and a loader's are left out. */
	FIND_MMAP_CALLS,   /* The system calls with which a loader maps a library. */
};

struct code_file {
	enum scan_goal goal;
	enum code_role role;
	bool calls_dlopen;
	bool lacks_decoder; /* It may hold sites, but Zydis can't be loaded. */
	VEC(struct code_segment) segments;
};

/* A file that is no x86-64 program or library gets no segments. */
int code_file_scan(int fd, enum scan_goal goal, struct code_file *ret);
void code_file_free(struct code_file *file);

/* "CPUID", "RDPMC" or "mmap". */
const char *site_name(enum instruction_kind kind);
