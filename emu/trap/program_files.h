/* What /proc tells of a program's descriptors and mappings, without touching its files. */
#pragma once

#include <sys/types.h>

#include "base/mem.h"

enum {
	FD_LINK_SIZE = 128
};

/* What /proc/TASK/fd/FD points at; "" if that can't be told. */
void program_fd_link(pid_t task, int fd, char link[FD_LINK_SIZE]);
bool program_fd_closes_on_exec(pid_t task, int fd);
uint64_t program_fd_position(pid_t task, int fd);

/* A mapping of one of the event mount's files. */
struct file_mapping {
	uint32_t number;
	uint64_t address;
	uint64_t offset;
	uint64_t size;
	bool is_writable;
};

DEFINE_VEC(file_mappings, struct file_mapping);

/* Appends them, on the heap. It may wait for the program, so the caller must hold no lock. */
void program_list_mappings(pid_t task, struct file_mappings *mappings);
