#include "cli/verify_report.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/print.h"
#include "verify/pattern.h"

enum {
	BAR_WIDTH = 30
};

static int check_writable(const char *path, struct error *err)
{
	AUTO_OUTPUT struct output output = OUTPUT_NONE;
	struct stat status;

	/* The reader of a pipe would take the close for the end. */
	if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
		return 0;
	return output_open(&output, path, err);
}

int report_start(struct verify_report *report, const struct arguments *arguments,
		 const struct verify_settings *settings, size_t planned, struct error *err)
{
	report->settings = settings;
	report->planned = planned;
	report->junit_path = option_value(arguments, "junit");
	report->failures_path = option_value(arguments, "save-failures");
	report->json_machines = json_object_new_array();
	report->json_failures = json_object_new_array();
	if (option_given(arguments, "json"))
		report->style = REPORT_JSON;
	else if (isatty(STDOUT_FILENO))
		report->style = REPORT_TERMINAL;

	const int r = check_writable(report->junit_path, err)
			      ?: check_writable(report->failures_path, err);

	if (r == 0 && report->style == REPORT_TAP)
		print("1..%zu\n", planned);
	return r;
}

static void print_lines(const char *prefix, const char *text)
{
	while (*text) {
		const size_t length = strcspn(text, "\n");

		print("%s%.*s\n", prefix, (int)length, text);
		text += length + (text[length] != '\0');
	}
}

static void erase_bar(const struct verify_report *report)
{
	if (report->style == REPORT_TERMINAL)
		fputs("\r\033[K", stdout);
}

static void draw_bar(const struct verify_report *report, const char *machine)
{
	const size_t filled = BAR_WIDTH * report->total.cases / report->planned;
	char bar[BAR_WIDTH + 1] = { 0 };

	memset(bar, '#', filled);
	print("[%-*s] %zu/%zu, %zu failed  %.*s", BAR_WIDTH, bar, report->total.cases,
	      report->planned, report->total.failed, (int)MIN(strcspn(machine, "\n"), 16), machine);
}

/* In TAP, a '#' in a test's name would start a directive. */
static void print_tap(const struct verify_report *report, const struct case_result *result,
		      const char *name)
{
	AUTO_BUF struct buf escaped = { 0 };

	for (; *name; name++) {
		if (strchr("#\\\n", *name))
			buf_putc(&escaped, '\\');
		buf_putc(&escaped, *name == '\n' ? 'n' : *name);
	}
	print("%sok %zu - %s%s\n", result->outcome->diagnosis.mistake ? "not " : "",
	      report->total.cases, escaped.data, result->is_expected ? " # TODO expected" : "");
}

static void count(struct case_counts *counts, const struct case_result *result)
{
	const enum mistake mistake = result->outcome->diagnosis.mistake;

	counts->cases++;
	counts->expected += result->is_expected;
	counts->failed += mistake && !result->is_expected;
	counts->by_mistake[mistake]++;
}

void report_case(struct verify_report *report, const struct case_result *result)
{
	const enum mistake mistake = result->outcome->diagnosis.mistake;
	AUTO_FREE char *name = case_name(result->suite, result->test);
	AUTO_BUF struct buf explanation = { 0 };

	count(&report->total, result);
	count(&report->machine, result);
	if (mistake) {
		explain_failure(report->settings, result, &explanation);
		pattern_quote(&report->failures, name);
		buf_printf(&report->failures, " %s\n", mistake_texts[mistake].name);
	}
	if (report->junit_path)
		junit_add_case(&report->junit_cases, result, buf_text(&explanation));
	if (report->style == REPORT_TAP) {
		print_tap(report, result, name);
		print_lines("#   ", buf_text(&explanation));
	} else if (report->style == REPORT_TERMINAL) {
		erase_bar(report);
		if (mistake && !result->is_expected) {
			print("FAILED %s\n", name);
			print_lines("  ", explanation.data);
		}
		draw_bar(report, result->suite->machine->name);
	} else if (mistake) {
		json_object_array_add(report->json_failures,
				      failure_json(report->settings, result));
	}
	fflush(stdout);
}

static void summarize(struct buf *out, const char *name, const struct case_counts *counts)
{
	const char *separator = " (";

	buf_printf(out, "%s: %zu of %zu passed", name, counts->by_mistake[MISTAKE_NONE],
		   counts->cases);
	if (counts->failed)
		buf_printf(out, ", %zu failed", counts->failed);
	if (counts->expected)
		buf_printf(out, ", %zu failed as expected", counts->expected);
	for (int mistake = MISTAKE_NONE + 1; mistake < MISTAKES; mistake++)
		if (counts->by_mistake[mistake]) {
			buf_printf(out, "%s%s %zu", separator, mistake_texts[mistake].name,
				   counts->by_mistake[mistake]);
			separator = ", ";
		}
	buf_puts(out, counts->failed || counts->expected ? ")\n" : "\n");
}

static struct json_object *counts_json(const struct case_counts *counts)
{
	struct json_object *object = json_object_new_object();
	struct json_object *faults = json_object_new_object();

	json_set_int(object, "cases", (int64_t)counts->cases);
	json_set_int(object, "failed", (int64_t)counts->failed);
	json_set_int(object, "expected", (int64_t)counts->expected);
	for (int mistake = MISTAKE_NONE + 1; mistake < MISTAKES; mistake++)
		if (counts->by_mistake[mistake])
			json_set_int(faults, mistake_texts[mistake].name,
				     (int64_t)counts->by_mistake[mistake]);
	json_object_object_add(object, "faults", faults);
	return object;
}

void report_machine(struct verify_report *report, const struct suite *suite)
{
	const char *name = suite->machine->name;
	struct json_object *object = counts_json(&report->machine);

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

int report_finish(struct verify_report *report, struct error *err)
{
	int r = 0;

	erase_bar(report);
	if (report->style == REPORT_JSON) {
		AUTO_JSON struct json_object *object = counts_json(&report->total);

		json_object_object_add(object, "machines", TAKE(report->json_machines));
		json_object_object_add(object, "failures", TAKE(report->json_failures));
		print_json(object);
	} else {
		summarize(&report->summary, "total", &report->total);
		print_lines(report->style == REPORT_TAP ? "# " : "", report->summary.data);
	}
	fflush(stdout);
	if (report->junit_path)
		r = junit_write(report->junit_path, &report->total, &report->junit_suites, err);
	if (r == 0 && report->failures_path)
		r = io_replace_file(report->failures_path, buf_text(&report->failures),
				    report->failures.size, err);
	return r;
}

void report_abandon(const struct verify_report *report)
{
	erase_bar(report);
	if (report->style == REPORT_TAP)
		print("Bail out!\n");
	fflush(stdout);
}

void report_free(struct verify_report *report)
{
	buf_free(&report->summary);
	buf_free(&report->failures);
	buf_free(&report->junit_cases);
	buf_free(&report->junit_suites);
	json_release(&report->json_machines);
	json_release(&report->json_failures);
}
