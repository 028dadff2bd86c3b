#include "emu/backing/task_measure.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/limits.h"
#include "base/text.h"

static bool read_task_file(pid_t task, const char *name, struct buf *out)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/%s", task, task, name);
	struct error ignored;

	return io_read_file(path, MAX_FILE_SIZE, out, &ignored) == 0;
}

static bool read_time(pid_t task, uint64_t *ret)
{
	AUTO_BUF struct buf text = { 0 };

	return read_task_file(task, "schedstat", &text) &&
	       sscanf(buf_text(&text), "%" SCNu64, ret) == 1;
}

static bool read_faults(pid_t task, enum measure measure, uint64_t *ret)
{
	AUTO_BUF struct buf text = { 0 };
	uint64_t minor;
	uint64_t major;

	if (!read_task_file(task, "stat", &text))
		return false;

	/* The command's name may hold parentheses. The faults are the 10th and 12th fields. */
	const char *name_end = strrchr(buf_text(&text), ')');

	if (!name_end || sscanf(name_end, ") %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %*s %" SCNu64,
				&minor, &major) != 2)
		return false;
	if (measure == MEASURE_MINOR_FAULTS)
		*ret = minor;
	else if (measure == MEASURE_MAJOR_FAULTS)
		*ret = major;
	else
		*ret = minor + major;
	return true;
}

/* The line is "LABEL: VALUE", with any spaces around the colon. */
static bool find_value(const struct buf *text, const char *label, uint64_t *ret)
{
	const char *line = strstr(buf_text(text), label);

	return line && sscanf(line + strlen(label), " : %" SCNu64, ret) == 1;
}

static bool read_switches(pid_t task, uint64_t *ret)
{
	AUTO_BUF struct buf text = { 0 };
	uint64_t voluntary;
	uint64_t forced;

	if (!read_task_file(task, "status", &text) ||
	    !find_value(&text, "\nvoluntary_ctxt_switches", &voluntary) ||
	    !find_value(&text, "\nnonvoluntary_ctxt_switches", &forced))
		return false;
	*ret = voluntary + forced;
	return true;
}

static bool read_migrations(pid_t task, uint64_t *ret)
{
	AUTO_BUF struct buf text = { 0 };

	return read_task_file(task, "sched", &text) && find_value(&text, "\nse.nr_migrations", ret);
}

bool task_measure(pid_t task, enum measure measure, uint64_t *ret)
{
	switch (measure) {
	case MEASURE_NOTHING:
		*ret = 0;
		return true;
	case MEASURE_TIME:
		return read_time(task, ret);
	case MEASURE_SWITCHES:
		return read_switches(task, ret);
	case MEASURE_MIGRATIONS:
		return read_migrations(task, ret);
	default:
		return read_faults(task, measure, ret);
	}
}

/* /proc doesn't tell the modes apart. Nearly all faults are the user's, and no switch is. */
static bool is_excluded(const struct perf_event_attr *attr, enum measure measure)
{
	if (measure == MEASURE_TIME)
		return false;
	if (measure == MEASURE_SWITCHES || measure == MEASURE_MIGRATIONS)
		return attr->exclude_kernel;
	return attr->exclude_user;
}

/* The files "schedstat" and "sched" each depend on an option of the kernel's. */
static bool host_shows(enum measure measure)
{
	if (access("/proc/self/schedstat", R_OK) < 0)
		return false;
	return measure != MEASURE_MIGRATIONS || access("/proc/self/sched", R_OK) == 0;
}

bool measure_for_event(const struct perf_event_attr *attr, enum measure *ret)
{
	static const enum measure by_config[] = {
		[PERF_COUNT_SW_CPU_CLOCK] = MEASURE_TIME,
		[PERF_COUNT_SW_TASK_CLOCK] = MEASURE_TIME,
		[PERF_COUNT_SW_PAGE_FAULTS] = MEASURE_FAULTS,
		[PERF_COUNT_SW_CONTEXT_SWITCHES] = MEASURE_SWITCHES,
		[PERF_COUNT_SW_CPU_MIGRATIONS] = MEASURE_MIGRATIONS,
		[PERF_COUNT_SW_PAGE_FAULTS_MIN] = MEASURE_MINOR_FAULTS,
		[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = MEASURE_MAJOR_FAULTS,
		[PERF_COUNT_SW_ALIGNMENT_FAULTS] = MEASURE_NOTHING,
		[PERF_COUNT_SW_EMULATION_FAULTS] = MEASURE_NOTHING,
		[PERF_COUNT_SW_DUMMY] = MEASURE_NOTHING,
	};

	if (attr->type != PERF_TYPE_SOFTWARE || attr->config >= ARRAY_SIZE(by_config))
		return false;
	*ret = by_config[attr->config];
	if (is_excluded(attr, *ret))
		*ret = MEASURE_NOTHING;
	return host_shows(*ret);
}
