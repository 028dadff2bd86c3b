/* The scans of all the files that a run has mapped, so that each is made once. */
#pragma once

#include "emu/cpu/address_space.h"
#include "emu/cpu/code_file.h"

struct code_files *code_files_new(void);
void code_files_free(struct code_files *files);

/*
 * The scan of the file that @thread has as that mapping, or as that descriptor; NULL if it can't be
 * read. It lives as long as @files. Threads may call these at once.
 */
const struct code_file *code_files_of_mapping(struct code_files *files, pid_t thread,
					      const struct memory_mapping *mapping,
					      enum scan_goal goal);
const struct code_file *code_files_of_fd(struct code_files *files, pid_t thread, int fd);
