#include "capture/emit/cpuid_leaves.h"

#include "capture/emit/ini.h"
#include "emu/machine/cpuid_model.h"

/* @cpus is NULL for all. */
static void put_header(const struct cpuset *cpus, struct buf *out)
{
	buf_puts(out, "\n[cpuid");
	if (cpus) {
		buf_putc(out, ' ');
		cpuset_print_list(cpus, out);
	}
	buf_puts(out, "]\n");
}

void emit_base_cpuid(const struct machine *base, const struct topology *own,
		     struct profile_text *text)
{
	const struct cpuid_section empty = { 0 };

	if (!base->cpuid_model)
		return;
	VEC_EACH(section, &base->cpuid_model->sections) {
		if (section->cpus && !cpuset_equal(&base->topology.present, &own->present))
			continue;
		put_header(section->cpus, &text->cpuid);
		ini_put_differing_keys(&text->cpuid, cpuid_keys, section, &empty);
	}
}
