#include "verify/run_case.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "verify/case_list.h"
#include "verify/child.h"

#define ADVICE_STDOUT "or have the program print its attrs and give --stdout"

void case_runner_observe(struct case_runner *runner, const struct open_record *record)
{
	static const union attr unread;
	const struct seen_attr attr = { .type = record->attr->perf.type,
					.config = attr_config(record->attr) };
	const struct seen_open open = { .cpu = record->pid == -1 ? record->cpu : -1,
					.result = record->result,
					.modifier_bits = modifier_bits_of(record->attr) };

	if (memcmp(record->attr->bytes, unread.bytes, sizeof(unread.bytes)) != 0)
		seen_add(runner->observed, &attr, open);
	else if (record->result == -EPERM || record->result == -EACCES)
		runner->observed->has_hidden_attr = true;
}

/* The supervisor answers a call only after it has told of all earlier ones. */
static void await_observer(void)
{
	syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
}

/*
 * The strictest of a process's seccomp filters wins. So an outer one that refuses perf_event_open
 * hides every call from us, and a correct program would seem to open nothing.
 */
int case_runner_check(struct case_runner *runner, struct error *err)
{
	const struct perf_event_attr of_no_pmu = { .type = INT32_MAX, .size = ATTR_SIZE_MIN };

	if (runner->settings->from_stdout)
		return 0;
	seen_clear(runner->observed);
	syscall(SYS_perf_event_open, &of_no_pmu, -1, 0, -1, 0);

	const int cause = errno;

	await_observer();
	if (runner->observed->attr_count > 0)
		return 0;
	if (runner->observed->has_hidden_attr)
		return error_set(
			err, -EPERM,
			"can't see what a program opens, since pmufs may not read its children's memory; see 'pmufs doctor', " ADVICE_STDOUT);
	return error_set(
		err, -EPERM,
		"can't see what a program opens, since a sandbox answers perf_event_open before pmufs can (%s); give --no-namespaces, allow that call, " ADVICE_STDOUT,
		strerror(cause));
}

static int observe_run(struct case_runner *runner, const struct test_case *test,
		       struct child_result *result, struct seen *seen, struct error *err)
{
	const struct verify_settings *settings = runner->settings;

	seen_clear(runner->observed);

	const int r = child_run(settings->program, test, settings->timeout, runner->lifeline,
				result, err);

	if (r < 0)
		return r;
	if (settings->from_stdout)
		seen_add_printed(runner->observed, buf_text(&result->streams[0]));
	else
		await_observer();
	seen_copy(seen, runner->observed);
	if (seen->saw_host_files)
		return error_set(
			err, -EPERM,
			"can't show the machine to '%s' without namespaces; test a 64-bit program that keeps its user and stays dumpable",
			settings->program[0]);
	if (seen->has_hidden_attr)
		return error_set(
			err, -EPERM,
			"can't see what '%s' opens, since pmufs may not read its memory; run a copy that is readable and not set-user-ID, " ADVICE_STDOUT,
			settings->program[0]);
	return 0;
}

/*
 * Runs a second case on the same PMU. It shows which opens are probes, and whether a refusal
 * means anything: a program that opens nothing refuses every value.
 */
static int check_with_control(struct case_runner *runner, const struct test_case *test,
			      struct seen *seen, struct diagnosis *diagnosis, struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_CHILD_RESULT struct child_result result = { 0 };
	struct test_case control;
	struct seen others;

	if (!case_control(runner->machine, test, &arena, &control))
		return 0;

	const int r = observe_run(runner, &control, &result, &others, err);

	if (r < 0)
		return r;
	seen_mark_probes(seen, &control, &others);
	*diagnosis = diagnose(runner->machine, test, seen);
	if (test->kind == CASE_TOO_LARGE && diagnosis->mistake == MISTAKE_NONE &&
	    diagnose(runner->machine, &control, &others).mistake == MISTAKE_NOTHING_OPENED)
		diagnosis->mistake = MISTAKE_NOTHING_OPENED;
	return 0;
}

static bool needs_control(const struct case_runner *runner, const struct test_case *test,
			  const struct diagnosis *diagnosis)
{
	const struct test_case *last = runner->last_opened;

	if (diagnosis->has_attr)
		return true;
	if (test->kind != CASE_TOO_LARGE)
		return false;
	/* This worker may just have run what would be the control. */
	return !last || last->pmu->def != test->pmu->def ||
	       !streq(last->terms, test->sibling_terms);
}

int case_runner_run(struct case_runner *runner, const struct test_case *test, struct outcome *ret,
		    struct error *err)
{
	AUTO_CHILD_RESULT struct child_result result = { 0 };
	struct diagnosis *diagnosis = &ret->diagnosis;
	struct seen seen;
	const int r = observe_run(runner, test, &result, &seen, err);

	if (r < 0)
		return r;
	ret->status = result.status;
	ret->seconds = result.seconds;
	snprintf(ret->output, sizeof(ret->output), "%s%s", buf_text(&result.streams[1]),
		 buf_text(&result.streams[0]));
	if (result.timed_out || WIFSIGNALED(result.status)) {
		diagnosis->mistake = result.timed_out ? MISTAKE_TIMEOUT : MISTAKE_CRASH;
		return 0;
	}
	*diagnosis = diagnose(runner->machine, test, &seen);
	if (test->kind == CASE_ONE && diagnosis->mistake == MISTAKE_NONE)
		runner->last_opened = test;
	if (needs_control(runner, test, diagnosis))
		return check_with_control(runner, test, &seen, diagnosis, err);
	return 0;
}
