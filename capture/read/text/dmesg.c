#include "capture/read/text/dmesg.h"

#include <ctype.h>

#include "capture/cpu_ids.h"
#include "capture/cpu_tree.h"
#include "capture/read/text/dmesg_x86.h"

/* "enabled with armv8_pmuv3_0 PMU driver, 7 (0,8000003f) counters available" */
static bool read_arm_driver(struct kernel_log *log)
{
	const char *count = strstr(log->rest, " PMU driver, ");

	if (!count)
		return false;

	AUTO_FREE char *name = log_word_before(log->line, count);
	struct dump_pmu *pmu = log_add_core_pmu(log, name);

	if (!pmu)
		return false;
	pmu->all_counters = log_count(count + strlen(" PMU driver, "));
	/* Bit 32 of the mask is the instruction counter, which takes no other event. */
	if (strstr(count, " (1,") && pmu->all_counters)
		pmu->all_counters--;
	dump_list_name(log->dump, pmu, "cpus", TREE_FILE);
	return true;
}

/* "arm_spe_pmu arm,spe-v1: probed for CPUs 0-63 [max_record_sz 64, ...]" */
static bool read_arm_spe(struct kernel_log *log)
{
	const char *list = strstr(log->rest, "for CPUs ");

	if (!list)
		return false;
	list += strlen("for CPUs ");

	AUTO_FREE char *name = xasprintf("arm_spe_%d", log->spe_count++);
	AUTO_FREE char *cpus = xstrndup(list, strspn(list, DIGITS ",-"));
	struct dump_pmu *pmu = dump_add_pmu(log->dump, name);

	if (pmu && *cpus)
		dump_put_line(log->dump, pmu->files, "cpumask", cpus);
	return true;
}

/* "riscv-pmu-sbi: 16 firmware and 18 hardware counters", and the driver's other lines. */
static bool read_riscv_driver(struct kernel_log *log)
{
	const char *count = strstr(log->line, " firmware and ");
	struct dump_pmu *pmu = log_add_core_pmu(log, "cpu");

	if (!pmu)
		return false;
	summary_offer(&log->dump->summary, SUMMARY_ARCHITECTURE, "riscv64");
	dump_list_name(log->dump, pmu, "format/firmware", TREE_FILE);
	if (count)
		pmu->all_counters = log_count(count + strlen(" firmware and "));
	return true;
}

/* "POWER9 performance monitor hardware support registered" */
static bool read_power_driver(struct kernel_log *log)
{
	AUTO_FREE char *name = log_word_before(log->line, log->marker);
	struct dump_pmu *pmu = log_add_core_pmu(log, "cpu");

	summary_offer(&log->dump->summary, SUMMARY_ARCHITECTURE, "ppc64le");
	log->dump->likely_cpuid = power_cpuid_of(name);
	log_name_core_pmu(log->dump, pmu, name);
	return true;
}

/* These drivers log nothing when they start, but "cpum_cf: ..." or "CPUM_CF: ver=..." later. */
static bool read_s390_driver(struct kernel_log *log)
{
	const bool is_sampling = tolower((unsigned char)log->rest[0]) == 's';

	if (tolower((unsigned char)log->rest[0]) != 'c' && !is_sampling)
		return false;
	if (!startswith_nocase(log->rest + 1, "f: ") && !startswith_nocase(log->rest + 1, "f."))
		return false;
	summary_offer(&log->dump->summary, SUMMARY_ARCHITECTURE, "s390x");
	if (!strstr(log->line, "not available") && !strstr(log->line, "PMU failed"))
		log_add_core_pmu(log, is_sampling ? "cpum_sf" : "cpum_cf");
	return true;
}

static bool read_watchdog(struct kernel_log *log)
{
	cpu_tree_put(log->dump, "1", SYSCTL_PATH "/nmi_watchdog");
	return true;
}

/* "smp: Brought up 2 nodes, 64 CPUs" */
static bool read_cpu_count(struct kernel_log *log)
{
	log_offer_number(log->dump, SUMMARY_CPUS, log->rest, ", ");
	return true;
}

static const struct log_message other_messages[] = {
	{ .marker = "enabled with ", .read = read_arm_driver },
	{ .marker = "arm_spe_pmu ", .read = read_arm_spe },
	{ .marker = "riscv-pmu-sbi: ", .read = read_riscv_driver },
	{ .marker = " performance monitor hardware support", .read = read_power_driver },
	{ .marker = "cpum_", .read = read_s390_driver },
	{ .marker = "CPUM_", .read = read_s390_driver },
	{ .marker = "ermanently consumes one hw-PMU counter", .read = read_watchdog },
	{ .marker = "smp: Brought up ", .read = read_cpu_count },
	{ 0 }
};

static bool read_message(struct kernel_log *log, const struct log_message *messages)
{
	for (const struct log_message *message = messages; message->marker; message++) {
		log->marker = strstr(log->line, message->marker);
		if (!log->marker)
			continue;
		log->rest = log->marker + strlen(message->marker);
		if (message->read(log))
			return true;
	}
	return false;
}

void read_dmesg(struct paste *paste)
{
	struct kernel_log log = { .dump = paste->dump };

	for (size_t i = 0; i < paste->lines.n; i++) {
		log.line = paste_text(paste, i);
		if (log.line &&
		    (read_message(&log, x86_messages) || read_message(&log, other_messages))) {
			paste_take(paste, i, "dmesg");
			paste->facts++;
		}
	}
}
