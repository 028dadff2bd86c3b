#include "run/tracing.h"

#include <string.h>

#include "emu/trap/supervisor.h"
#include "emu/trap/traced_calls.h"
#include "emu/trap/tracer.h"
#include "run/advice.h"

int tracing_enter(bool with_events, struct error *err)
{
	if (!registers_are_known())
		return error_set(
			err, -ENOSYS,
			"a run without namespaces needs an x86-64 or arm64 host; " ADVICE_NAMESPACES);

	const int r = traced_calls_install(with_events);

	if (r < 0)
		return error_set(err, r, "can't filter system calls: %s; " ADVICE_PTRACE,
				 strerror(-r));
	return 0;
}

static void pass_ending(void *data, pid_t task)
{
	const struct tracing *tracing = data;

	if (tracing->supervisor)
		supervisor_settle_task(tracing->supervisor, task);
}

static void pass_change(void *data, struct task_change change)
{
	const struct tracing *tracing = data;

	if (tracing->supervisor)
		supervisor_note_change(tracing->supervisor, change);
}

static bool is_counter(void *data, pid_t task, int fd)
{
	const struct tracing *tracing = data;

	return tracing->supervisor && supervisor_is_counter(tracing->supervisor, task, fd);
}

static void pass_lost_sight(void *data)
{
	const struct tracing *tracing = data;

	if (tracing->lost_sight)
		tracing->lost_sight(tracing->observer.data);
}

static void pass_notice(void *data, const char *text)
{
	const struct tracing *tracing = data;

	if (tracing->observer.notice)
		tracing->observer.notice(tracing->observer.data, text);
}

int tracing_start(struct tracing *tracing, pid_t program, struct error *err)
{
	const struct tracer_options options = { .first = program,
						.view = overlay_view_paths(tracing->view),
						.task_ending = pass_ending,
						.task_changed = pass_change,
						.is_counter = is_counter,
						.lost_sight = pass_lost_sight,
						.notice = pass_notice,
						.data = tracing };
	const int r = tracer_start(&options, &tracing->tracer);

	if (r < 0)
		return error_set(err, r, "can't trace a process: %s; " ADVICE_PTRACE, strerror(-r));
	return 0;
}

void tracing_stop(struct tracing *tracing)
{
	tracer_stop(TAKE(tracing->tracer));
	overlay_view_free(TAKE(tracing->view));
}
