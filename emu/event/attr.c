#include "emu/event/attr.h"

#include <string.h>

#include "base/text.h"

const char *const config_names[CONFIG_WORDS] = { "config", "config1", "config2", "config3" };

int config_word(const char *name)
{
	for (int word = 0; word < CONFIG_WORDS; word++)
		if (streq(name, config_names[word]))
			return word;
	return -1;
}

/* clang-format off */
#define MEMBERS(X) \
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

#define GETTER(member, is_wide) \
	static uint64_t get_##member(const union attr *attr) { return attr->perf.member; }
#define ROW(member, is_wide) { #member, get_##member, is_wide },

MEMBERS(GETTER)

static uint64_t get_config3(const union attr *attr)
{
	return attr->config3;
}

const struct attr_member attr_members[] = {
	MEMBERS(ROW)
	ROW(config3, true)
	{ NULL, NULL, false }
};
/* clang-format on */

struct config attr_config(const union attr *attr)
{
	return (struct config){ { attr->perf.config, attr->perf.config1, attr->perf.config2,
				  attr->config3 } };
}

void attr_set_config(union attr *attr, const struct config *config)
{
	attr->perf.config = config->words[0];
	attr->perf.config1 = config->words[1];
	attr->perf.config2 = config->words[2];
	attr->config3 = config->words[3];
}

bool config_equal(const struct config *a, const struct config *b)
{
	return !memcmp(a, b, sizeof(*a));
}
