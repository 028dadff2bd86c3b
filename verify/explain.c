#include "verify/explain.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "base/json.h"
#include "base/text.h"
#include "emu/event/attr_json.h"
#include "emu/event/encode.h"
#include "verify/pattern.h"

enum {
	MOST_OUTPUT_LINES = 6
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

void explain_answer(const struct test_case *test, struct buf *out)
{
	if (test->kind == CASE_TOO_LARGE)
		buf_puts(out, "refused");
	else
		explain_attr(test->pmu, test->type, &test->config, out);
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
		explain_field(field, &test->config, actual, out);
		stray.words[field->word] &= ~field->bits;
	}
	for (int word = 0; word < CONFIG_WORDS; word++) {
		const struct field rest = { "no field", stray.words[word], word };

		explain_field(&rest, &test->config, actual, out);
	}
}

/* Appends a space and one word for a POSIX shell, or for bash if it has control characters. */
static void add_word(struct buf *out, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
	AUTO_BUF struct buf safe = { 0 };

	text_make_safe(&safe, word);

	const bool escapes = !streq(buf_text(&safe), word) || strchr(word, '\n');

	if (*word && !word[strspn(word, plain)]) {
		buf_printf(out, " %s", word);
		return;
	}
	buf_puts(out, escapes ? " $'" : " '");
	for (; *word; word++)
		if (escapes && !strchr(plain, *word))
			buf_printf(out, "\\x%02x", (unsigned char)*word);
		else if (*word == '\'')
			buf_puts(out, "'\\''");
		else
			buf_putc(out, *word);
	buf_putc(out, '\'');
}

static void explain_repeat(const struct verify_settings *settings, const struct case_result *result,
			   struct buf *out)
{
	AUTO_FREE char *name = case_name(result->suite, result->test);
	AUTO_BUF struct buf filter = { 0 };

	buf_puts(out, "pmufs verify");
	if (result->suite->origin == SUITE_GENERATED)
		buf_printf(out, " --generate 1 --seed %" PRIu64, result->suite->seed);
	else
		add_word(out, result->suite->machine->name);
	VEC_EACH(word, &settings->kept_options)
		add_word(out, *word);
	buf_puts(out, " --filter");
	pattern_quote(&filter, name);
	add_word(out, filter.data);
	buf_puts(out, " --");
	for (char *const *word = settings->program; *word; word++)
		add_word(out, *word);
}

static void add_indented(struct buf *out, const char *text, size_t most_lines)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy; rest && most_lines;) {
		const char *line = strsep(&rest, "\n");

		if (line[strspn(line, SPACES)]) {
			buf_printf(out, "  %s\n", line);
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
	add_indented(out, outcome->output, MOST_OUTPUT_LINES);
}

void explain_failure(const struct verify_settings *settings, const struct case_result *result,
		     struct buf *out)
{
	const struct diagnosis *diagnosis = &result->outcome->diagnosis;
	const struct seen_attr *actual = &diagnosis->attr;
	const struct test_case *test = result->test;

	buf_printf(out, "%s: %s\nwanted: ", mistake_texts[diagnosis->mistake].name,
		   mistake_texts[diagnosis->mistake].meaning);
	explain_answer(test, out);
	if (test->kind == CASE_TOO_LARGE)
		buf_puts(out, diagnosis->mistake == MISTAKE_NOTHING_OPENED
				      ? ", by a program that accepts a value that fits"
				      : ", since the value is one past the field's maximum");
	buf_putc(out, '\n');
	if (diagnosis->has_attr) {
		buf_puts(out, "actual: ");
		explain_attr(machine_find_type(result->suite->machine, (uint32_t)actual->type),
			     actual->type, &actual->config, out);
		buf_putc(out, '\n');
		explain_fields(test, &actual->config, out);
	} else {
		explain_ending(result->outcome, out);
	}
	buf_puts(out, "repeat: ");
	explain_repeat(settings, result, out);
	buf_putc(out, '\n');
	if (result->shrunk->profile.size) {
		buf_printf(out, "smallest profile, on which it fails as %s:\n",
			   result->shrunk->event.data);
		add_indented(out, result->shrunk->profile.data, SIZE_MAX);
	}
}

struct json_object *case_json(const struct suite *suite, const struct test_case *test)
{
	struct json_object *object = json_object_new_object();

	json_set_text(object, "machine", suite->machine->name);
	json_set_text(object, "event", test->event);
	json_set_text(object, "pmu", test->pmu->name);
	json_set_text(object, "terms", test->terms);
	json_set_text(object, "kind", case_kind_names[test->kind]);
	json_set_bool(object, "valid", test->kind != CASE_TOO_LARGE);
	if (test->kind != CASE_TOO_LARGE)
		attr_words_to_json(test->type, &test->config, object);
	return object;
}

struct json_object *failure_json(const struct verify_settings *settings,
				 const struct case_result *result)
{
	const struct diagnosis *diagnosis = &result->outcome->diagnosis;
	struct json_object *object = case_json(result->suite, result->test);
	struct json_object *actual = diagnosis->has_attr ? json_object_new_object() : NULL;
	AUTO_BUF struct buf repeat = { 0 };

	if (actual)
		attr_words_to_json((uint32_t)diagnosis->attr.type, &diagnosis->attr.config, actual);
	explain_repeat(settings, result, &repeat);
	json_set_text(object, "fault", mistake_texts[diagnosis->mistake].name);
	json_set_bool(object, "expected", result->is_expected);
	json_object_object_add(object, "actual", actual);
	json_set_text(object, "output", result->outcome->output);
	json_set_text(object, "repeat", repeat.data);
	json_set_text(object, "smallest_profile", result->shrunk->profile.data);
	return object;
}
