/* Sets of CPUs, and the kernel's two ways to write them. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/limits.h"

struct cpuset {
	uint64_t words[MAX_CPUS / 64];
};

#define CPUSET_EACH(cpu, set) \
	for (int cpu = cpuset_next(set, 0); cpu >= 0; cpu = cpuset_next(set, cpu + 1))

static inline bool cpuset_has(const struct cpuset *set, int cpu)
{
	return cpu >= 0 && cpu < MAX_CPUS && (set->words[cpu / 64] >> (cpu % 64) & 1);
}

static inline void cpuset_add(struct cpuset *set, int cpu)
{
	set->words[cpu / 64] |= BIT(cpu % 64);
}

static inline void cpuset_remove(struct cpuset *set, int cpu)
{
	set->words[cpu / 64] &= ~BIT(cpu % 64);
}

/* The lowest CPU from @from up, or -1. */
int cpuset_next(const struct cpuset *set, int from);
/* The highest CPU, or -1. */
int cpuset_last(const struct cpuset *set);
int cpuset_count(const struct cpuset *set);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
void cpuset_intersect(struct cpuset *set, const struct cpuset *other);
void cpuset_unite(struct cpuset *set, const struct cpuset *other);
void cpuset_subtract(struct cpuset *set, const struct cpuset *other);

/* Reads "0-3,8". An empty text is the empty set. */
int cpuset_parse(const char *text, struct cpuset *ret, struct error *err);
/* Appends "0-3,8". */
void cpuset_print_list(const struct cpuset *set, struct buf *out);
/* Appends "00,0000010f", as wide as a kernel with @bits possible CPUs does. */
void cpuset_print_mask(const struct cpuset *set, int bits, struct buf *out);

DEFINE_VEC(numbers, int32_t);

/* Reads a list such as "7,0-3,-1" in its own order. It holds at most MAX_CPUS numbers. */
int numbers_parse(const char *text, struct arena *arena, struct numbers *ret, struct error *err);

/* Appends the same form. */
void numbers_print(const int32_t *numbers, size_t count, struct buf *out);
