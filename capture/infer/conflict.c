#include "capture/infer/conflict.h"

#include "capture/infer/architecture.h"

static bool differs(struct dump *dump, const char *key, enum summary_field field)
{
	const char *shown = dump_cpuinfo_value(dump, key);
	const char *summarised = dump->summary.values[0][field];

	return shown && summarised && !streq(shown, summarised);
}

void resolve_cpu_conflict(struct dump *dump)
{
	const enum architecture architecture = dump_architecture(dump);
	const enum architecture summarised = summary_architecture(&dump->summary);

	if (summarised == ARCH_UNKNOWN)
		return;
	if (summarised == architecture &&
	    (architecture != ARCH_X86 || (!differs(dump, "cpu family", SUMMARY_FAMILY) &&
					  !differs(dump, "model", SUMMARY_MODEL))))
		return;
	dump_forget_summary(dump);
	dump_note(
		dump,
		"skipped what lscpu or dmesg says of the CPU: another source names a different one");
}
