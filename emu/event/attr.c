#include "emu/event/attr.h"

#include <string.h>

#include "base/text.h"

_Static_assert(sizeof(union attr) == ATTR_SIZE_MAX, "the attr must have Linux's size");
_Static_assert(offsetof(union attr, config3) == ATTR_CONFIG3_OFFSET, "config3 is misplaced");
_Static_assert(offsetof(union attr, config4) == ATTR_CONFIG4_OFFSET, "config4 is misplaced");

const char *const config_names[CONFIG_WORDS] = { "config", "config1", "config2", "config3",
						 "config4" };

int config_word(const char *name)
{
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (streq(name, config_names[word]))
			return word;
	return -1;
}

/* clang-format off */
#define HEADER_MEMBERS(X) \
	X(type, false) X(size, false) X(config, true) X(config1, true) X(config2, true) \
	X(sample_period, true) X(sample_type, true) X(read_format, true) X(disabled, false) \
	X(inherit, false) X(pinned, false) X(exclusive, false) X(exclude_user, false) \
	X(exclude_kernel, false) X(exclude_hv, false) X(exclude_idle, false) \
	X(exclude_host, false) X(exclude_guest, false) X(mmap, false) X(comm, false) \
	X(freq, false) X(inherit_stat, false) X(enable_on_exec, false) X(task, false) \
	X(watermark, false) X(precise_ip, false) X(mmap_data, false) X(sample_id_all, false) \
	X(exclude_callchain_kernel, false) X(exclude_callchain_user, false) X(mmap2, false) \
	X(comm_exec, false) X(use_clockid, false) X(context_switch, false) \
	X(write_backward, false) X(namespaces, false) X(ksymbol, false) X(bpf_event, false) \
	X(aux_output, false) X(cgroup, false) X(text_poke, false) X(build_id, false) \
	X(inherit_thread, false) X(remove_on_exec, false) X(sigtrap, false) \
	X(wakeup_events, false) X(bp_type, false) X(branch_sample_type, true) \
	X(sample_regs_user, true) X(sample_stack_user, false) X(sample_regs_intr, true) \
	X(aux_watermark, false) X(sample_max_stack, false) X(aux_sample_size, false) \
	X(sig_data, true)

#define NEWER_MEMBERS(X) \
	X(config3, true) X(config4, true) X(defer_callchain, false) X(defer_output, false) \
	X(aux_action, false) X(sample_simd_regs_enabled, false) \
	X(sample_simd_pred_reg_qwords, false) X(sample_simd_vec_reg_qwords, false) \
	X(sample_simd_pred_reg_intr, false) X(sample_simd_pred_reg_user, false) \
	X(sample_simd_vec_reg_intr, true) X(sample_simd_vec_reg_user, true)

#define HEADER_GETTER(member, wide) \
	static uint64_t get_##member(const union attr *attr) { return attr->perf.member; }
#define NEWER_GETTER(member, wide) \
	static uint64_t get_##member(const union attr *attr) { return attr->member; }
#define ROW(member, wide) { .name = #member, .get = get_##member, .is_wide = (wide) },

HEADER_MEMBERS(HEADER_GETTER)
NEWER_MEMBERS(NEWER_GETTER)

const struct attr_member attr_members[] = {
	HEADER_MEMBERS(ROW)
	NEWER_MEMBERS(ROW)
	{ .name = NULL }
};
/* clang-format on */

struct config attr_config(const union attr *attr)
{
	return (struct config){ .words = { attr->perf.config, attr->perf.config1,
					   attr->perf.config2, attr->config3, attr->config4 } };
}

void attr_set_config(union attr *attr, const struct config *config)
{
	attr->perf.config = config->words[0];
	attr->perf.config1 = config->words[1];
	attr->perf.config2 = config->words[2];
	attr->config3 = config->words[3];
	attr->config4 = config->words[4];
}

bool config_equal(const struct config *a, const struct config *b)
{
	return !memcmp(a, b, sizeof(*a));
}
