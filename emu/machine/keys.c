/*
 * Every key of a profile has one row here. The row makes the key known to the parser and to "did
 * you mean". Its type reads the key into the model, and writes it for "show", "diff" and "capture
 * --base". So a new key takes a row, a member for its value and, unless one of the types in
 * emu/profile/key.h will do, a struct key_type.
 *
 * A row without a type is a key that has a meaning only together with others, such as "sockets"
 * and "cores". The file named above it reads it, and "diff" compares what is built from it.
 */
#include "emu/machine/keys.h"

#include "emu/machine/cpuid_keys.h"
#include "emu/machine/driver_keys.h"
#include "emu/machine/generic_map.h"
#include "emu/machine/machine.h"
#include "emu/machine/model_build.h"
#include "emu/machine/operand_parse.h"
#include "emu/machine/rate_keys.h"
#include "emu/machine/rule_keys.h"
#include "emu/machine/settings.h"

/* A key's type, and the member that holds its value. */
#define IN_MACHINE(handler, member) .type = &(handler), .offset = offsetof(struct machine, member)
#define IN_DRIVER(handler, member) \
	.type = &(handler), .offset = offsetof(struct pmu_def, driver.member)
#define IN_CACHE(handler, member) .type = &(handler), .offset = offsetof(struct cache, member)
#define IN_PHASE(handler, member) .type = &(handler), .offset = offsetof(struct phase, member)

/* A member of the workload, under its own name. */
#define SHARE(member) .name = #member, IN_PHASE(key_type_share, spec.values.member)
#define QUANTITY(member, unit, limit)                                                  \
	.name = #member, IN_PHASE(key_type_quantity, spec.values.member), WORDS(unit), \
	.high = (limit)

#define RULES(kind) .type = &key_type_rules, .variant = (kind)
#define WORDS(...) .words = ((const char *const[]){ __VA_ARGS__, NULL })

/* clang-format off */

const struct key label_keys[] = {
	{ .name = "description", IN_MACHINE(key_type_text, description), .is_label = true },
	{ .name = "source", IN_MACHINE(key_type_text, source), .is_label = true },
	{ 0 }
};

const struct key setting_keys[] = {
	{ .name = "cpuid", IN_MACHINE(key_type_identifier, cpuid) },
	{ .name = "paranoid", IN_MACHINE(key_type_int, paranoid), .low = INT32_MIN, .high = INT32_MAX },
	{ .name = "nmi_watchdog", IN_MACHINE(key_type_switch, nmi_watchdog) },
	{ .name = "layout", IN_MACHINE(key_type_choice, layout), WORDS("standard", "event-folders") },
	{ .name = "shuffle", IN_MACHINE(key_type_int, shuffle), .high = INT32_MAX },
	{ 0 }
};

const struct key hidden_setting_keys[] = {
	{ .name = "kernel", IN_MACHINE(key_type_kernel, kernel), .is_for_all_kernels = true, .sets_defaults = true },
	{ .name = "attr_size", IN_MACHINE(key_type_int, attr_size), .low = ATTR_SIZE_MIN, .high = ATTR_SIZE_MAX },
	{ .name = "libpfm", IN_MACHINE(key_type_identifier, libpfm) },
	{ 0 }
};

static const struct key other_machine_keys[] = {
	/* emu/profile/profile.c */
	{ .name = "version", .is_for_all_kernels = true },
	{ .name = "include", .is_for_all_kernels = true },
	/* topology_build.c */
	{ .name = "sockets" },
	{ .name = "nodes" },
	{ .name = "cores" },
	{ .name = "threads" },
	{ .name = "numbering" },
	{ .name = "offline" },
	{ .name = "possible" },
	/* event_sources.c */
	{ .name = "events" },
	{ .name = "publish_events" },
	{ 0 }
};

const struct key driver_keys[] = {
	{ .name = "context", IN_DRIVER(key_type_context, context), WORDS("cpu", "core", "software", "task"), .sets_defaults = true },
	{ .name = "host", IN_DRIVER(key_type_host, host) },
	{ .name = "other_cpu", IN_DRIVER(key_type_verdict, other_cpu), WORDS("move") },
	{ .name = "sampling", IN_DRIVER(key_type_verdict, sampling), WORDS("yes", "required") },
	{ .name = "exclude", IN_DRIVER(key_type_exclude, exclude), WORDS("any") },
	{ .name = "unlisted", IN_DRIVER(key_type_verdict, unlisted), WORDS("accept") },
	{ .name = "max_precise", IN_DRIVER(key_type_int, max_precise), .high = 3 },
	{ .name = "branch_depth", IN_DRIVER(key_type_int, branch_depth), .high = MAX_BRANCH_DEPTH },
	{ .name = "branch_cycles", IN_DRIVER(key_type_bool, branch_cycles) },
	{ .name = "counters", IN_DRIVER(key_type_int, counters), .high = MAX_GENERAL_COUNTERS },
	{ .name = "fixed", IN_DRIVER(key_type_fixed, fixed), .high = MAX_FIXED_COUNTERS },
	{ .name = "taken", IN_DRIVER(key_type_int, taken), .high = MAX_GENERAL_COUNTERS },
	{ .name = "group_check", IN_DRIVER(key_type_choice, group_check), WORDS("strict", "enabled", "none", "all") },
	{ .name = "assign", IN_DRIVER(key_type_choice, assignment), WORDS("any-fit", "constrained-first") },
	{ .name = "exclusive", IN_DRIVER(key_type_bool, exclusive) },
	{ .name = "generic", .type = &key_type_generic },
	{ .name = "extended_type", IN_DRIVER(key_type_core_bool, extended_type) },
	{ .name = "hw.", .type = &key_type_named_operand },
	{ .name = "ignore", RULES(RULE_IGNORE) },
	{ .name = "place", RULES(RULE_PLACE) },
	{ .name = "narrow", RULES(RULE_NARROW) },
	{ .name = "register", RULES(RULE_REGISTER) },
	{ .name = "reject", RULES(RULE_REJECT) },
	{ .name = "needs", RULES(RULE_NEEDS) },
	{ .name = "forward", RULES(RULE_FORWARD) },
	{ .name = "payload", RULES(RULE_PAYLOAD) },
	{ .name = "fault.open", RULES(RULE_FAULT_OPEN) },
	{ .name = "fault.zero", RULES(RULE_FAULT_ZERO) },
	{ .name = "fault.no_samples", RULES(RULE_FAULT_NO_SAMPLES) },
	{ 0 }
};

const struct key rate_keys[] = {
	{ .name = "count.", .type = &key_type_count },
	{ .name = "usual.", .type = &key_type_model, .variant = MODEL_USUAL },
	{ 0 }
};

const struct key formula_keys[] = {
	{ .name = "let.", .type = &key_type_model, .variant = MODEL_LET },
	{ .name = "rate.", .type = &key_type_model, .variant = MODEL_RATE },
	{ .name = "qualifier.", .type = &key_type_model, .variant = MODEL_QUALIFIER },
	{ 0 }
};

static const struct key other_pmu_keys[] = {
	/* emu/profile/inherit.c */
	{ .name = "like" },
	/* instance.c */
	{ .name = "per" },
	{ .name = "instances" },
	{ .name = "numbers", .is_own = true },
	{ .name = "name", .is_own = true },
	{ .name = "path", .is_own = true },
	{ .name = "type", .is_own = true },
	{ .name = "scope" },
	{ .name = "cpumask" },
	{ .name = "cpus" },
	/* machine.c, for capture */
	{ .name = "match" },
	/* emu/vendor */
	{ .name = "vendor.unit" },
	{ .name = "vendor.field." },
	{ .name = "vendor.msr." },
	{ .name = "vendor.generic." },
	{ 0 }
};

/* topology_build.c */
static const struct key topology_keys[] = {
	{ .name = "core" }, { .name = "core_id" },
	{ .name = "cluster" }, { .name = "cluster_id" },
	{ .name = "die" }, { .name = "die_id" },
	{ .name = "socket" }, { .name = "socket_id" },
	{ .name = "node" }, { .name = "node_id" },
	{ .name = "book" }, { .name = "book_id" },
	{ .name = "drawer" }, { .name = "drawer_id" },
	{ .name = "caches" },
	{ 0 }
};

const struct key cache_keys[] = {
	{ .name = "level", IN_CACHE(key_type_int, level), .low = 1, .high = 9 },
	{ .name = "size", IN_CACHE(key_type_size, size) },
	{ .name = "line", IN_CACHE(key_type_int, line), .high = INT32_MAX },
	{ .name = "ways", IN_CACHE(key_type_int, ways), .high = INT32_MAX },
	/* cache.c */
	{ .name = "type" },
	{ .name = "shared" },
	{ .name = "cpus" },
	{ .name = "id" },
	{ 0 }
};

/* numa.c */
static const struct key node_keys[] = {
	{ .name = "memory" },
	{ .name = "distances" },
	{ 0 }
};

/* topology_build.c */
static const struct key cpus_keys[] = {
	{ .name = "info." },
	{ 0 }
};

/* cpuinfo.c */
static const struct key cpuinfo_keys[] = {
	{ .name = "line" },
	{ .name = "each" },
	{ 0 }
};

const struct key cpuid_keys[] = {
	{ .name = "leaf.", .type = &key_type_cpuid_leaf },
	{ 0 }
};

const struct key quantity_keys[] = {
	{ QUANTITY(ghz, "GHz", 100) },
	{ QUANTITY(base_ghz, "GHz", 100) },
	{ QUANTITY(ipc, "", 100) },
	{ SHARE(retiring) },
	{ SHARE(bad_speculation) },
	{ SHARE(frontend_bound) },
	{ SHARE(backend_bound) },
	{ SHARE(heavy_operations) },
	{ SHARE(branch_mispredicts) },
	{ SHARE(fetch_latency) },
	{ SHARE(memory_bound) },
	{ SHARE(load_share) },
	{ SHARE(store_share) },
	{ SHARE(branch_share) },
	{ SHARE(float_share) },
	{ SHARE(branch_miss_rate) },
	{ SHARE(l1d_miss_rate) },
	{ SHARE(l1i_miss_rate) },
	{ SHARE(l2_miss_rate) },
	{ SHARE(llc_miss_rate) },
	{ SHARE(dtlb_miss_rate) },
	{ SHARE(itlb_miss_rate) },
	{ SHARE(remote_share) },
	{ QUANTITY(l2_latency, "ns", 1000000) },
	{ QUANTITY(llc_latency, "ns", 1000000) },
	{ QUANTITY(memory_latency, "ns", 1000000) },
	{ QUANTITY(bandwidth, "GB/s", 1000000) },
	{ SHARE(write_share) },
	{ QUANTITY(power, "W", 1000000) },
	{ QUANTITY(memory_power, "W", 1000000) },
	{ SHARE(kernel_share) },
	{ SHARE(idle_load) },
	{ SHARE(sleep_share) },
	{ 0 }
};

const struct key noise_keys[] = {
	{ .name = "noise", IN_PHASE(key_type_share, noise) },
	{ .name = "noise_seconds", IN_PHASE(key_type_seconds, noise_seconds), .high = 1000000 },
	{ .name = "seed", IN_PHASE(key_type_int, seed), .high = INT32_MAX },
	{ 0 }
};

const struct key phase_keys[] = {
	{ .name = "seconds", IN_PHASE(key_type_seconds, seconds), .high = 1000000 },
	{ 0 }
};

/* emu/profile/schema.c */
static const struct key removal_keys[] = {
	{ .name = "remove" },
	{ 0 }
};

const struct schema profile_schema = { .sections = {
	[SECTION_MACHINE] = { .groups = { label_keys, other_machine_keys, setting_keys, hidden_setting_keys } },
	[SECTION_PMU] = { .groups = { removal_keys, other_pmu_keys, rate_keys, formula_keys, driver_keys }, .has_files = true },
	[SECTION_TEMPLATE] = { .groups = { removal_keys, other_pmu_keys, rate_keys, formula_keys, driver_keys }, .has_files = true },
	[SECTION_TOPOLOGY] = { .groups = { topology_keys } },
	[SECTION_CACHE] = { .groups = { cache_keys, removal_keys }, .has_files = true },
	[SECTION_NODE] = { .groups = { node_keys, removal_keys }, .has_files = true },
	[SECTION_CPUS] = { .groups = { cpus_keys }, .has_files = true },
	[SECTION_CPUINFO] = { .groups = { cpuinfo_keys } },
	[SECTION_CPUID] = { .groups = { cpuid_keys } },
	[SECTION_SYS] = { .has_files = true },
	[SECTION_WORKLOAD] = { .groups = { quantity_keys, noise_keys } },
	[SECTION_PHASE] = { .groups = { quantity_keys, noise_keys, phase_keys, removal_keys } },
} };

/* clang-format on */
