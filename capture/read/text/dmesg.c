#include "capture/read/text/dmesg.h"

#include <ctype.h>

#include "capture/cpu_ids.h"
#include "capture/cpu_tree.h"
#include "capture/read/text/dmesg_x86.h"

enum {
	MOST_LINES_OF_A_MESSAGE = 4
};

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

/* "hw perfevents: no PMU device registered", or "... failed to probe PMU!" */
static bool read_arm_failure(struct kernel_log *log)
{
	if (!startswith(log->rest, "no PMU device") &&
	    !startswith(log->rest, "failed to probe PMU") &&
	    !startswith(log->rest, "failed to register PMU"))
		return false;
	/* Of a machine's several PMUs, one may fail alone. */
	log->dump->lacks_core_pmu = !log->dump->has_core_pmu;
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
	pmu->cannot_sample |= strstr(log->line, "sampling/filtering is not supported") != NULL;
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

/* "NMI watchdog: Perf NMI watchdog permanently disabled", or "... disabled (cpu0): ..." */
static bool read_no_watchdog(struct kernel_log *log)
{
	if (!strstr(log->rest, "disabled"))
		return false;
	cpu_tree_put(log->dump, "0", SYSCTL_PATH "/nmi_watchdog");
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
	{ .marker = "hw perfevents: ", .read = read_arm_failure },
	{ .marker = "arm_spe_pmu ", .read = read_arm_spe },
	{ .marker = "riscv-pmu-sbi: ", .read = read_riscv_driver },
	{ .marker = " performance monitor hardware support", .read = read_power_driver },
	{ .marker = "cpum_", .read = read_s390_driver },
	{ .marker = "CPUM_", .read = read_s390_driver },
	{ .marker = "ermanently consumes one hw-PMU counter", .read = read_watchdog },
	{ .marker = "NMI watchdog: ", .read = read_no_watchdog },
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

static bool ends_message(const char *line)
{
	return endswith(line, "PMU driver.") || endswith(line, "events only.") ||
	       strstr(line, "counters available");
}

/*
 * Mail wraps the long line about the core PMU, and the kernel itself breaks it to log something
 * else. Gives the number of lines from @index on that it put together in @out, or 0.
 */
static size_t join_lines(const struct paste *paste, size_t index, struct buf *out)
{
	const char *line = paste_text(paste, index);

	if ((!strstr(line, "Performance Events:") && !strstr(line, "perfevents: enabled")) ||
	    ends_message(line))
		return 0;
	buf_puts(out, line);
	for (size_t count = 2; count <= MOST_LINES_OF_A_MESSAGE; count++) {
		line = paste_text(paste, index + count - 1);
		if (!line || strstr(line, "Performance Events:") || strstr(line, "perfevents:"))
			return 0;
		buf_printf(out, " %s", line);
		if (ends_message(out->data))
			return count;
	}
	return 0;
}

void read_dmesg(struct paste *paste)
{
	struct kernel_log log = { .dump = paste->dump };

	for (size_t i = 0; i < paste->lines.n; i++) {
		if (!paste_text(paste, i))
			continue;

		AUTO_BUF struct buf joined = { 0 };
		const size_t count = join_lines(paste, i, &joined);

		log.line = count ? joined.data : paste_text(paste, i);
		if (!read_message(&log, x86_messages) && !read_message(&log, other_messages))
			continue;
		for (size_t taken = 0; taken < MAX(count, (size_t)1); taken++)
			paste_take(paste, i + taken, "dmesg");
		paste->facts++;
	}
}
