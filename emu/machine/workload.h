/* What the program under test is taken to be doing, in users' terms. */
#pragma once

#include "emu/profile/key.h"

/*
 * Each member is a key of [workload], and a name in expressions; pmufs-profile(5) tells their
 * meanings. Shares and miss rates run from 0 to 1.
 */
struct workload {
	double ghz;
	double base_ghz;
	double ipc;

	/* The top-down shares of all slots. The first four add up to 1. */
	double retiring;
	double bad_speculation;
	double frontend_bound;
	double backend_bound;
	/* Each of these is a part of one of those, in that order. */
	double heavy_operations;
	double branch_mispredicts;
	double fetch_latency;
	double memory_bound;

	/* Of all instructions. */
	double load_share;
	double store_share;
	double branch_share;
	double float_share;

	/* Each is a share of the accesses that reach that cache. */
	double branch_miss_rate;
	double l1d_miss_rate;
	double l1i_miss_rate;
	double l2_miss_rate;
	double llc_miss_rate;
	double dtlb_miss_rate;
	double itlb_miss_rate;
	double remote_share; /* Of the accesses to memory. */

	/* In nanoseconds. */
	double l2_latency;
	double llc_latency;
	double memory_latency;

	/* Of one socket, in GB/s and watts. */
	double bandwidth;
	double write_share;
	double power;
	double memory_power;

	double kernel_share;
	double idle_load;
	double sleep_share;
};

/* Declares @offset as that of each member in turn. */
#define WORKLOAD_EACH(offset) \
	for (size_t offset = 0; offset < sizeof(struct workload); offset += sizeof(double))

double workload_get(const struct workload *workload, size_t offset);
void workload_set(struct workload *workload, size_t offset, double value);

/* A top-down share of level 1, and the one of its two parts that has a key. */
struct top_down_branch {
	const char *whole_name;
	const char *part_name;
	size_t whole; /* The members' offsets. */
	size_t part;
};

enum {
	TOP_DOWN_RETIRING = 0,
	TOP_DOWN_BRANCHES = 4
};

extern const struct top_down_branch top_down_branches[TOP_DOWN_BRANCHES];

/* What a section says of a workload. A member that it leaves open is NAN in both. */
struct workload_spec {
	struct workload values;
	struct workload factors; /* Multiples of the usual value, as in "ipc = 2x". */
};

/* A double from 0 to 1. It is not written while it is NAN. */
extern const struct key_type key_type_share;
/* A member of a struct workload_spec: up to @high, in the unit that is the row's one word. */
extern const struct key_type key_type_quantity;

/* "70%" or "0.7". */
int value_share(const struct entry *entry, double *ret, struct error *err);
/* A number from 0 to @high, which @unit may follow. */
int value_quantity(const struct entry *entry, const char *unit, double high, double *ret,
		   struct error *err);

/* One that leaves everything open. */
struct workload_spec workload_spec_empty(void);
/*
 * Takes what @spec leaves open from @from. The top-down shares only make sense together, so it
 * takes those only if it has none of its own.
 */
void workload_spec_inherit(struct workload_spec *spec, const struct workload_spec *from);
/* Refuses shares that can't all hold. @spec was read from @section's keys that have @prefix. */
int workload_spec_check(const struct workload_spec *spec, const struct section *section,
			const char *prefix, struct error *err);
