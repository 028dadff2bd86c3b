#include "verify/explain.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "base/text.h"
#include "emu/event/encode.h"
#include "verify/repeat_command.h"

enum {
	MOST_OUTPUT_LINES = 6,
	/* A finding should be short. These limit its program's output and its profile. */
	MOST_FINDING_LINES = 3,
	MOST_PROFILE_LINES = 6,
	MOST_FINDING_WIDTH = 150,
};

static void explain_attr(const struct pmu *pmu, uint64_t type, const struct config *config,
			 struct buf *out)
{
	struct encoding encoding = { .attr.perf.type = (uint32_t)type };

	if (pmu)
		encoding.pmu = pmu->source;
	attr_set_config(&encoding.attr, config);
	encoding_print(&encoding, out);
}

void explain_answer(const struct machine *machine, const struct test_case *test, struct buf *out)
{
	const struct modifier_bits *bits = &test->modifier_bits;
	struct cpuset cpus;

	if (test->kind == CASE_TOO_LARGE) {
		buf_puts(out, "refused");
		return;
	}
	explain_attr(test->pmu, test->answer.type, &test->answer.config, out);
	if (bits->exclude_user)
		buf_puts(out, " exclude_user=1");
	if (bits->exclude_kernel)
		buf_puts(out, " exclude_kernel=1");
	if (bits->precise_ip)
		buf_printf(out, " precise_ip=%d", bits->precise_ip);
	if (test->kind == CASE_CPUMASK) {
		pmu_cpumask(&machine->topology, test->pmu, &machine->topology.online, &cpus);
		buf_puts(out, " cpus=");
		cpuset_print_list(&cpus, out);
	}
	if (test->instances.n)
		buf_puts(out, ", and likewise on");
	VEC_EACH(answer, &test->instances)
		if (answer->pmu != test->pmu)
			buf_printf(out, " %s", answer->pmu->name);
}

static void explain_field(const struct field *field, const struct config *wanted,
			  const struct config *actual, struct buf *out)
{
	const uint64_t right = field_extract(field, wanted);
	const uint64_t wrong = field_extract(field, actual);

	if (!right && !wrong)
		return;
	buf_printf(out, "  %s (", field->name);
	field_print(field, out);
	if (right == wrong)
		buf_printf(out, "): 0x%" PRIx64 ", as wanted\n", right);
	else
		buf_printf(out, "): wanted 0x%" PRIx64 ", actual 0x%" PRIx64 "\n", right, wrong);
}

static void explain_fields(const struct test_case *test, const struct config *actual,
			   struct buf *out)
{
	struct config stray = *actual;

	VEC_EACH(field, &test->pmu->def->catalog.fields) {
		explain_field(field, &test->answer.config, actual, out);
		stray.words[field->word] &= ~field->bits;
	}
	for (int word = 0; word < CONFIG_WORDS; word++) {
		const struct field rest = { .name = "no field",
					    .bits = stray.words[word],
					    .word = word };

		explain_field(&rest, &test->answer.config, actual, out);
	}
}

/* Leaves out empty lines. */
static void add_lines(struct buf *out, const char *indent, const char *text, size_t most_lines)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest && most_lines;) {
		const char *line = strsep(&rest, "\n");

		if (line[strspn(line, SPACES)]) {
			buf_printf(out, "%s%s\n", indent, line);
			most_lines--;
		}
	}
}

static void explain_ending(const struct outcome *outcome, struct buf *out)
{
	if (WIFEXITED(outcome->status))
		buf_printf(out, "exit status: %d\n", WEXITSTATUS(outcome->status));
	else if (outcome->diagnosis.mistake == MISTAKE_CRASH)
		buf_printf(out, "signal: %s\n", strsignal(WTERMSIG(outcome->status)));
	add_lines(out, "  ", outcome->output, MOST_OUTPUT_LINES);
}

static void explain_wanted_and_actual(const struct machine *machine, const struct test_case *test,
				      const struct outcome *outcome, struct buf *out)
{
	const struct diagnosis *diagnosis = &outcome->diagnosis;
	const struct seen_attr *actual = &diagnosis->attr;

	buf_puts(out, "wanted: ");
	explain_answer(machine, test, out);
	if (test->kind == CASE_TOO_LARGE && diagnosis->mistake == MISTAKE_NOTHING_OPENED)
		buf_puts(out, ", by a program that accepts a value that fits");
	else if (test->kind == CASE_TOO_LARGE)
		buf_puts(out, ", since the value is one past the field's maximum");
	buf_putc(out, '\n');
	if (diagnosis->has_attr) {
		buf_puts(out, "actual: ");
		explain_attr(machine_find_type(machine, (uint32_t)actual->type), actual->type,
			     &actual->config, out);
		buf_putc(out, '\n');
	} else if (*diagnosis->detail) {
		buf_printf(out, "actual: %s\n", diagnosis->detail);
	} else {
		explain_ending(outcome, out);
	}
}

void explain_difference(const struct machine *machine, const struct test_case *test,
			const struct outcome *outcome, struct buf *out)
{
	explain_wanted_and_actual(machine, test, outcome, out);
	if (outcome->diagnosis.has_attr)
		explain_fields(test, &outcome->diagnosis.attr.config, out);
}

static void explain_mistake(enum mistake mistake, struct buf *out)
{
	buf_printf(out, "%s: %s\n", mistake_texts[mistake].name, mistake_texts[mistake].meaning);
}

static void explain_example(const struct example *example, size_t most_lines, struct buf *out)
{
	const size_t lines = text_count(example->profile.data, example->profile.size, '\n');

	buf_printf(out, "smallest profile, on which it fails as %s:\n",
		   example->suite.cases.at->event);
	add_lines(out, "  ", example->profile.data, most_lines);
	if (lines > most_lines)
		buf_printf(out, "  # and %zu more, which --json shows\n", lines - most_lines);
}

void explain_failure(const struct verify_settings *settings, const struct case_result *result,
		     struct buf *out)
{
	explain_mistake(result->outcome->diagnosis.mistake, out);
	if (result->same_as)
		buf_printf(out, "not run, since it repeats %s\n", result->same_as);
	explain_difference(result->suite->machine, result->test, result->outcome, out);
	buf_puts(out, "repeat: ");
	repeat_command(settings, result->suite, result->test, out);
	buf_putc(out, '\n');
	if (result->began_finding && !result->finding->has_no_example)
		explain_example(&result->finding->example, SIZE_MAX, out);
}

/* The kind that a tool may lack on purpose, if the cause is no more than that; else NULL. */
static const char *dialect_of(const struct verify_finding *finding)
{
	const uint64_t traits = finding->cause.traits.own;

	if (finding->cause.symptom == SYMPTOM_ACCEPTED &&
	    traits == (BIT(TRAIT_FIELD) | BIT(TRAIT_TOO_LARGE)))
		return "too-large";
	if (traits & BIT(TRAIT_OVERLAP))
		return "overlap";
	if (traits & BIT(TRAIT_OVERRIDE))
		return "override";
	if (traits == BIT(TRAIT_CPUMASK))
		return "cpumask";
	if (finding->cause.symptom != SYMPTOM_REFUSED)
		return NULL;
	if (traits & BIT(TRAIT_NAME_AND_TERMS))
		return "parameter,override";
	if (traits & BIT(TRAIT_MODIFIER))
		return "modifier";
	if (traits & (BIT(TRAIT_INSTANCES) | BIT(TRAIT_NO_PREFIX)))
		return "instances";
	if (traits == BIT(TRAIT_TYPED_WORD))
		return "config";
	return NULL;
}

static void add_shortened(struct buf *out, const char *line)
{
	buf_printf(out, "%.*s", MOST_FINDING_WIDTH, line);
	if (strlen(line) > MOST_FINDING_WIDTH)
		buf_puts(out, "...");
}

void explain_finding(const struct verify_finding *finding, struct buf *out)
{
	const struct example *example = &finding->example;
	AUTO_BUF struct buf difference = { 0 };
	AUTO_BUF struct buf cause = { 0 };
	AUTO_BUF struct buf body = { 0 };

	explain_mistake(finding_mistake(finding), &body);
	if (finding->has_no_example) {
		add_lines(&body, "", finding->first_difference, MOST_FINDING_LINES);
	} else {
		cause_describe(&finding->cause, &cause);
		buf_printf(&body, "cause: %s", buf_text(&cause));
		if (dialect_of(finding))
			buf_printf(&body, " (if that is meant: --skip-kind %s)",
				   dialect_of(finding));
		buf_putc(&body, '\n');
		explain_example(example, MOST_PROFILE_LINES, &body);
		explain_wanted_and_actual(example->suite.machine, example->suite.cases.at,
					  &example->outcome, &difference);
		add_lines(&body, "", difference.data, MOST_FINDING_LINES);
	}

	buf_puts(out, "FAILED ");
	add_shortened(out, finding->first_name);
	if (finding->failed > 1)
		buf_printf(out, " and %zu more", finding->failed - 1);
	buf_putc(out, '\n');
	for (char *rest = body.data; *rest;) {
		buf_puts(out, "  ");
		add_shortened(out, strsep(&rest, "\n"));
		buf_putc(out, '\n');
	}
	buf_printf(out, "  repeat: %s\n", finding->repeat);
}
