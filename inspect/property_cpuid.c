#include "inspect/property_cpuid.h"

#include <string.h>

#include "emu/machine/cpuid.h"
#include "emu/machine/cpuid_model.h"
#include "emu/machine/keys.h"

/* The CPUs that give one answer. */
struct answer_group {
	struct cpuid_registers answer;
	struct cpuset cpus;
};

/* They are named "cpuid leaf.0x1c", or "cpuid 0-15 leaf.0x1a". */
void properties_of_cpuid(const struct machine *machine, struct properties *out)
{
	if (!machine->cpuid_model)
		return;
	VEC_EACH(section, &machine->cpuid_model->sections) {
		const size_t first = out->n;
		AUTO_BUF struct buf header = { 0 };

		buf_puts(&header, "cpuid");
		if (section->cpus) {
			buf_putc(&header, ' ');
			cpuset_print_list(section->cpus, &header);
		}
		properties_of_keys(cpuid_keys, section, PROPERTY_SETTING, out);
		for (size_t i = first; i < out->n; i++)
			out->at[i].name =
				arena_printf(out->arena, "%s %s", header.data, out->at[i].name);
	}
}

/* The registers that are not 0. */
static void print_answer(const struct cpuid_registers *answer, struct buf *out)
{
	struct cpuid_registers mask = { 0 };
	const size_t start = out->size;

	for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++)
		if (cpuid_get(answer, which))
			cpuid_set(&mask, which, UINT32_MAX);
	cpuid_print_fields(answer, &mask, out);
	if (out->size == start)
		buf_puts(out, "0");
}

static void add_answers(const struct machine *machine, const struct cpuid_leaf *leaf,
			struct properties *out)
{
	const struct cpuid_registers any_host = { UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX };
	AUTO_VEC VEC(struct answer_group) groups = { 0 };
	AUTO_BUF struct buf name = { 0 };
	AUTO_BUF struct buf value = { 0 };

	CPUSET_EACH(cpu, &machine->topology.present) {
		struct answer_group own = { 0 };
		struct answer_group *group = NULL;

		cpuid_answer(machine, cpu, leaf->leaf, leaf->subleaf, &any_host, &own.answer);
		VEC_EACH(other, &groups)
			if (memcmp(&other->answer, &own.answer, sizeof(own.answer)) == 0)
				group = other;
		if (!group)
			group = VEC_PUSH(&groups, own);
		cpuset_add(&group->cpus, cpu);
	}
	VEC_EACH(group, &groups) {
		buf_puts(&value, value.size ? "; " : "");
		print_answer(&group->answer, &value);
		if (groups.n > 1) {
			buf_puts(&value, " on ");
			cpuset_print_list(&group->cpus, &value);
		}
	}
	buf_puts(&name, "cpuid ");
	cpuid_print_key(leaf->leaf, leaf->subleaf, &name);
	property_add(out, PROPERTY_SETTING, arena_strdup(out->arena, name.data), "%s",
		     buf_text(&value));
}

static void list_given_leaves(const struct machine *machine, struct cpuid_leaves *leaves,
			      struct arena *arena)
{
	if (!machine_has_cpuid(machine))
		return;
	VEC_EACH(section, &machine->cpuid_model->sections)
		VEC_EACH(given, &section->leaves)
			cpuid_leaves_open(leaves, given->leaf, given->subleaf, arena);
}

void properties_of_answers(const struct machine *machine, const struct machine *other,
			   struct properties *out)
{
	struct cpuid_leaves leaves = { 0 };

	if (!machine_has_cpuid(machine))
		return;
	list_given_leaves(machine, &leaves, out->arena);
	list_given_leaves(other, &leaves, out->arena);
	VEC_EACH(leaf, &leaves)
		add_answers(machine, leaf, out);
}
