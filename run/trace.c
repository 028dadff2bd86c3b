#include "run/trace.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/text.h"
#include "emu/event/attr_json.h"
#include "emu/event/decode.h"

enum {
	/* How long a run that is ending waits for a reader that has stalled. */
	PATIENCE_MS = 500
};

/* Waits until @fd takes PIPE_BUF bytes at once. Gives up only when the run is ending. */
static bool wait_for_room(const struct trace *trace, int fd)
{
	struct pollfd output = { .fd = fd, .events = POLLOUT };

	for (;;) {
		const bool was_ending = trace->is_ending;
		const int ready = poll(&output, 1, PATIENCE_MS);

		if (ready > 0)
			return true;
		if (ready == 0 && was_ending)
			return false;
	}
}

void trace_notice(struct trace *trace, const char *format, ...)
{
	va_list args;

	if (trace->drops_notices || !wait_for_room(trace, trace->notice_fd)) {
		trace->drops_notices = true;
		return;
	}
	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	trace->notice(text);
}

/* -EAGAIN if the reader has stalled and the run is ending. */
static int write_text(const struct trace *trace, const char *text)
{
	while (*text) {
		if (!wait_for_room(trace, trace->fd))
			return -EAGAIN;

		const ssize_t written = write(trace->fd, text, strnlen(text, PIPE_BUF));

		if (written < 0 && errno != EINTR && errno != EAGAIN)
			return -errno;
		if (written > 0)
			text += written;
	}
	return 0;
}

static struct json_object *attr_json(const union attr *attr)
{
	struct json_object *object = json_object_new_object();

	attr_to_json(attr, object);
	return object;
}

static void describe(const struct trace *trace, const struct open_record *record,
		     struct decoded *ret)
{
	const struct perf_event_attr *attr = &record->attr->perf;
	struct config config = attr_config(record->attr);
	struct error ignored;

	if (record->pmu && (record->result >= 0 || !type_is_generic(attr->type))) {
		decode_on(record->pmu->source, &record->config, ret);
		return;
	}
	if (record->pmu)
		config.words[0] = (uint32_t)attr->config | (uint64_t)record->pmu->type << 32;
	/* An attr that could not be read is all zero, and no request for cycles. */
	if (record->result != -EFAULT)
		decode(&trace->machine->sources, attr->type, &config, ret, &ignored);
	if (record->pmu)
		ret->pmu = record->pmu->source;
}

/* The names are those of PERF_SAMPLE_*. */
static struct json_object *fields_json(uint64_t fields)
{
	static const struct {
		uint64_t bit;
		const char *name;
	} names[] = {
		{ PERF_SAMPLE_ADDR, "addr" },
		{ PERF_SAMPLE_RAW, "raw" },
		{ PERF_SAMPLE_BRANCH_STACK, "branch_stack" },
		{ PERF_SAMPLE_WEIGHT, "weight" },
		{ PERF_SAMPLE_DATA_SRC, "data_src" },
		{ PERF_SAMPLE_REGS_INTR, "regs_intr" },
		{ PERF_SAMPLE_PHYS_ADDR, "phys_addr" },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, "data_page_size" },
		{ PERF_SAMPLE_WEIGHT_STRUCT, "weight_struct" },
	};
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (fields & names[i].bit)
			json_object_array_add(array, json_object_new_string(names[i].name));
	return array;
}

static void write_line(struct trace *trace, const struct open_record *record)
{
	AUTO_JSON struct json_object *object = json_object_new_object();
	AUTO_DECODED struct decoded decoded = { 0 };
	const bool opened = record->result >= 0;

	describe(trace, record, &decoded);
	json_set_text(object, "pmu", decoded.pmu ? decoded.pmu->name : NULL);
	json_set_text(object, "event", decoded.text.size ? decoded.text.data : NULL);
	json_set_text(object, "name", decoded.name.size ? decoded.name.data : NULL);
	json_object_object_add(object, "attr", attr_json(record->attr));
	json_set_int(object, "caller", record->caller);
	json_set_int(object, "pid", record->pid);
	json_set_int(object, "cpu", record->cpu);
	json_set_int(object, "group_fd", record->group_fd);
	json_set_hex(object, "flags", record->flags);
	json_set_text(object, "result", opened ? "ok" : errno_name(-record->result));
	json_object_object_add(object, "fd", opened ? json_object_new_int(record->result) : NULL);
	json_set_text(object, "why", opened ? NULL : record->why);
	json_set_bool(object, "synthetic", record->is_synthetic);
	json_object_object_add(object, "synthetic_fields", fields_json(record->synthetic_fields));

	AUTO_FREE char *line = xasprintf("%s\n", json_line(object));
	const int r = write_text(trace, line);

	if (r < 0) {
		trace_notice(trace, "can't write %s: %s; the trace ends here", trace->path,
			     r == -EAGAIN ? "nobody reads it" : strerror(-r));
		close_fd(&trace->fd);
	}
}

void trace_open(struct trace *trace, const struct open_record *record)
{
	if (trace->fd >= 0)
		write_line(trace, record);
	if (trace->explain && record->result < 0)
		trace_notice(trace, "%s: %s", errno_name(-record->result), record->why);
	if (trace->warn_synthetic && record->is_synthetic && !trace->has_warned_of_counts) {
		trace_notice(trace, "the counts of %s are synthetic", trace->machine->name);
		trace->has_warned_of_counts = true;
	}
	if (trace->warn_synthetic && record->synthetic_fields && !trace->has_warned_of_fields) {
		trace_notice(trace,
			     "the branches, data addresses and weights in samples are synthetic");
		trace->has_warned_of_fields = true;
	}
}
