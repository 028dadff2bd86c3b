#include "verify/junit.h"

#include "base/io.h"
#include "base/text.h"

static void add_text(struct buf *out, const char *text)
{
	AUTO_BUF struct buf safe = { 0 };

	text_make_safe(&safe, text);
	for (text = buf_text(&safe); *text; text++)
		if (strchr("<>&\"", *text))
			buf_printf(out, "&#%d;", *text);
		else
			buf_putc(out, *text);
}

static void add_attribute(struct buf *out, const char *name, const char *value)
{
	buf_printf(out, " %s=\"", name);
	add_text(out, value);
	buf_putc(out, '"');
}

static void add_counts(struct buf *out, const struct case_counts *counts)
{
	buf_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
		   counts->cases, counts->failed, counts->expected + counts->skipped);
}

void junit_add_case(struct buf *cases, const struct case_result *result, const char *explanation)
{
	const char *element = result->status == CASE_FAILED ? "failure" : "skipped";
	const char *machine = result->suite->machine->name;

	buf_puts(cases, "    <testcase");
	add_attribute(cases, "classname", machine);
	add_attribute(cases, "name", result->name + strlen(machine) + 1);
	buf_printf(cases, " time=\"%.3f\"", result->outcome->seconds);
	if (result->status == CASE_PASSED) {
		buf_puts(cases, "/>\n");
		return;
	}
	buf_printf(cases, ">\n      <%s", element);
	if (result->status == CASE_SKIPPED)
		add_attribute(cases, "message", result->skip_reason);
	else
		add_attribute(cases, "message",
			      mistake_texts[result->outcome->diagnosis.mistake].name);
	buf_putc(cases, '>');
	add_text(cases, explanation);
	buf_printf(cases, "</%s>\n    </testcase>\n", element);
}

void junit_add_suite(struct buf *suites, const char *name, const struct case_counts *counts,
		     const struct buf *cases)
{
	buf_puts(suites, "  <testsuite");
	add_attribute(suites, "name", name);
	add_counts(suites, counts);
	buf_printf(suites, "%s  </testsuite>\n", buf_text(cases));
}

int junit_write(const char *path, const struct case_counts *total, const struct buf *suites,
		struct error *err)
{
	AUTO_BUF struct buf xml = { 0 };

	buf_puts(&xml,
		 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pmufs verify\"");
	add_counts(&xml, total);
	buf_printf(&xml, "%s</testsuites>\n", buf_text(suites));
	return io_replace_file(path, xml.data, xml.size, err);
}
