/* /proc/PID/stat */
#pragma once

#include <stdint.h>

/* The fields' numbers in proc(5). */
enum stat_field {
	STAT_PARENT = 4,
	STAT_ARG_START = 48,
	STAT_ARG_END = 49,
};

/* @process is a name in /proc, such as "12" or "self". Gives 0 if the field can't be read. */
uint64_t process_stat_field(const char *process, enum stat_field field);
