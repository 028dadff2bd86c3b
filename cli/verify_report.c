#include "cli/verify_report.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "cli/print.h"
#include "verify/explain.h"
#include "verify/junit.h"
#include "verify/pattern.h"
#include "verify/result_json.h"

enum {
	BAR_WIDTH = 30,
	BAR_NAME_WIDTH = 16,
};

struct verify_report {
	const struct verify_settings *settings;
	bool is_json;
	bool is_brief; /* It shows only the findings. If it is neither of these, it is TAP. */
	bool has_bar;
	const char *junit_path; /* These two may be NULL. */
	const char *failures_path;
	size_t planned;
	struct case_counts total;
	struct case_counts machine; /* The current one. */
	struct buf summary;
	struct buf failures;
	struct buf junit_cases;
	struct buf junit_suites;
	struct json_object *json_machines;
	struct json_object *json_failures;
	VEC(struct verify_finding *) finding_of_failure; /* For each of @json_failures. */
};

static bool is_tap(const struct verify_report *report)
{
	return !report->is_json && !report->is_brief;
}

static int check_writable(const char *path, struct error *err)
{
	AUTO_OUTPUT struct output output = OUTPUT_NONE;
	struct stat status;

	/* The reader of a pipe would take the close for the end. */
	if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
		return 0;
	return output_open(&output, path, err);
}

int report_start(const struct arguments *arguments, const struct verify_settings *settings,
		 size_t planned, struct verify_report **ret, struct error *err)
{
	AUTO_REPORT struct verify_report *report = xcalloc(1, sizeof(*report));

	report->settings = settings;
	report->planned = planned;
	report->is_json = option_given(arguments, "json");
	report->has_bar = !report->is_json && isatty(STDOUT_FILENO);
	report->is_brief = report->has_bar || option_given(arguments, "brief");
	report->junit_path = option_value(arguments, "junit");
	report->failures_path = option_value(arguments, "save-failures");
	report->json_machines = json_object_new_array();
	report->json_failures = json_object_new_array();

	int r = check_writable(report->junit_path, err);

	if (r < 0)
		return r;
	r = check_writable(report->failures_path, err);
	if (r < 0)
		return r;
	if (is_tap(report))
		print("1..%zu\n", planned);
	*ret = TAKE(report);
	return 0;
}

static void print_lines(const char *prefix, const struct buf *lines)
{
	AUTO_FREE char *copy = xstrdup(buf_text(lines));

	for (char *rest = copy; rest && *rest;)
		print("%s%s\n", prefix, strsep(&rest, "\n"));
}

static void erase_bar(const struct verify_report *report)
{
	if (report->has_bar)
		fputs("\r\033[K", stdout);
}

static void draw_bar(const struct verify_report *report, const char *machine)
{
	const size_t filled = BAR_WIDTH * report->total.cases / report->planned;
	const int name_length = (int)MIN(strcspn(machine, "\n"), BAR_NAME_WIDTH);
	char bar[BAR_WIDTH + 1] = { 0 };

	memset(bar, '#', filled);
	erase_bar(report);
	print("[%-*s] %zu/%zu, %zu failed  %.*s", BAR_WIDTH, bar, report->total.cases,
	      report->planned, report->total.failed, name_length, machine);
}

/* In TAP, a '#' in a test's name would start a directive. */
static void add_tap_text(struct buf *line, const char *text)
{
	for (; *text; text++) {
		if (strchr("#\\\n", *text))
			buf_putc(line, '\\');
		buf_putc(line, *text == '\n' ? 'n' : *text);
	}
}

static void print_tap(const struct verify_report *report, const struct case_result *result,
		      const struct buf *explanation)
{
	AUTO_BUF struct buf line = { 0 };

	if (result_is_failure(result))
		buf_puts(&line, "not ");
	buf_printf(&line, "ok %zu - ", report->total.cases);
	add_tap_text(&line, result->name);
	if (result->status == CASE_EXPECTED)
		buf_puts(&line, " # TODO expected");
	if (result->status == CASE_SKIPPED) {
		buf_puts(&line, " # SKIP ");
		add_tap_text(&line, result->skip_reason);
	}
	print("%s\n", line.data);
	print_lines("#   ", explanation);
}

static void report_case(void *data, const struct case_result *result)
{
	struct verify_report *report = data;
	AUTO_BUF struct buf explanation = { 0 };

	case_counts_add(&report->total, result);
	case_counts_add(&report->machine, result);
	if (result_is_failure(result)) {
		explain_failure(report->settings, result, &explanation);
		pattern_quote(&report->failures, result->name);
		buf_printf(&report->failures, " %s\n",
			   mistake_texts[result->outcome->diagnosis.mistake].name);
	}
	if (result_is_failure(result) && report->is_json && !report->is_brief) {
		json_object_array_add(report->json_failures,
				      failure_json(report->settings, result));
		VEC_PUSH(&report->finding_of_failure, result->finding);
	}
	if (report->junit_path)
		junit_add_case(&report->junit_cases, result, buf_text(&explanation));
	if (is_tap(report))
		print_tap(report, result, &explanation);
	if (report->has_bar)
		draw_bar(report, result->suite->machine->name);
	fflush(stdout);
}

static void summarize(struct buf *out, const char *name, const struct case_counts *counts)
{
	buf_printf(out, "%s: ", name);
	case_counts_print(counts, out);
	buf_putc(out, '\n');
}

static void report_suite(void *data, const struct suite *suite)
{
	struct verify_report *report = data;
	const char *name = suite->machine->name;
	struct json_object *object = case_counts_json(&report->machine);

	json_set_text(object, "machine", name);
	json_object_array_add(report->json_machines, object);

	/* Hundreds of generated machines that passed would hide those that did not. */
	if (suite->origin != SUITE_GENERATED || report->machine.failed)
		summarize(&report->summary, name, &report->machine);
	if (report->junit_path)
		junit_add_suite(&report->junit_suites, name, &report->machine,
				&report->junit_cases);
	buf_free(&report->junit_cases);
	report->machine = (struct case_counts){ 0 };
}

struct verify_observer report_observer(struct verify_report *report)
{
	return (struct verify_observer){ .case_done = report_case,
					 .suite_done = report_suite,
					 .data = report };
}

static void print_as_json(struct verify_report *report, const struct findings *findings)
{
	AUTO_JSON struct json_object *object = case_counts_json(&report->total);
	struct json_object *array = json_object_new_array();

	VEC_EACH(finding, &findings->all) {
		const size_t index = json_object_array_length(array);

		if ((*finding)->merged_into)
			continue;
		json_object_array_add(array, finding_json(*finding));
		for (size_t i = 0; i < report->finding_of_failure.n; i++)
			if (finding_resolve(report->finding_of_failure.at[i]) == *finding)
				json_set_int(json_object_array_get_idx(report->json_failures, i),
					     "finding", (int64_t)index);
	}
	json_object_object_add(object, "findings", array);
	if (!report->is_brief) {
		json_object_object_add(object, "machines", TAKE(report->json_machines));
		json_object_object_add(object, "failures", TAKE(report->json_failures));
	}
	print_json(object);
}

static void print_as_text(const struct verify_report *report, const struct findings *findings)
{
	AUTO_BUF struct buf text = { 0 };
	size_t count = 0;

	VEC_EACH(finding, &findings->all) {
		if ((*finding)->merged_into || (*finding)->failed == 0)
			continue;
		if (report->is_brief) {
			explain_finding(*finding, &text);
			buf_putc(&text, '\n');
		}
		count++;
	}
	if (count)
		buf_printf(&text, "%zu finding%s%s\n", count, count == 1 ? "" : "s",
			   report->is_brief ? "" : ", which --brief shows");
	if (!report->is_brief)
		buf_puts(&text, buf_text(&report->summary));
	summarize(&text, "total", &report->total);
	print_lines(is_tap(report) ? "# " : "", &text);
}

int report_finish(struct verify_report *report, const struct findings *findings)
{
	struct error err;

	erase_bar(report);
	if (report->is_json)
		print_as_json(report, findings);
	else
		print_as_text(report, findings);
	fflush(stdout);
	if (report->junit_path &&
	    junit_write(report->junit_path, &report->total, &report->junit_suites, &err) < 0)
		return fail(&err);
	if (report->failures_path &&
	    io_replace_file(report->failures_path, buf_text(&report->failures),
			    report->failures.size, &err) < 0)
		return fail(&err);
	return report->total.failed ? EXIT_FINDING : 0;
}

void report_abandon(const struct verify_report *report)
{
	erase_bar(report);
	if (is_tap(report))
		print("Bail out!\n");
	fflush(stdout);
}

void report_release(struct verify_report **pointer)
{
	struct verify_report *report = TAKE(*pointer);

	if (!report)
		return;
	buf_free(&report->summary);
	buf_free(&report->failures);
	buf_free(&report->junit_cases);
	buf_free(&report->junit_suites);
	json_release(&report->json_machines);
	json_release(&report->json_failures);
	free(report->finding_of_failure.at);
	free(report);
}
