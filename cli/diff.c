#include "inspect/diff.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"
#include "cli/show.h"

enum {
	LONG_VALUE = 100, /* Of a longer one, this much is shown... */
	CONTEXT = 24      /* ...starting this far before the first difference. */
};

static void add_excerpt(struct buf *out, const char *value, size_t from)
{
	size_t length = strnlen(value + from, LONG_VALUE);

	while (length && continues_character(value[from + length]))
		length--;

	AUTO_FREE char *part = xstrndup(value + from, length);

	buf_puts(out, from ? "..." : "");
	add_one_line(out, *value ? part : "\"\"");
	buf_puts(out, value[from + length] ? "..." : "");
}

static size_t excerpt_start(const char *before, const char *after)
{
	size_t same = 0;

	while (before[same] && before[same] == after[same])
		same++;
	if (same < LONG_VALUE - CONTEXT || MAX(strlen(before), strlen(after)) <= LONG_VALUE)
		return 0;
	for (same -= CONTEXT; same && continues_character(before[same]);)
		same--;
	return same;
}

static char sign_of(const struct change *change)
{
	if (!change->before)
		return '+';
	if (!change->after)
		return '-';
	return '~';
}

static const char *verb_of(const struct change *change)
{
	if (!change->before)
		return "added";
	if (!change->after)
		return "removed";
	return "changed";
}

static void print_change(const struct change *change)
{
	const bool has_both = change->before && change->after;
	const size_t from = has_both ? excerpt_start(change->before, change->after) : 0;
	AUTO_BUF struct buf line = { 0 };

	buf_printf(&line, "%c %s ", sign_of(change), property_kind_names[change->kind]);
	if (change->pmus)
		add_names(&line, change->pmus);
	if (change->pmus && change->name)
		buf_putc(&line, '/');
	add_one_line(&line, text_or_empty(change->name));
	buf_puts(&line, ": ");
	if (change->before)
		add_excerpt(&line, change->before, from);
	if (has_both)
		buf_puts(&line, " -> ");
	if (change->after)
		add_excerpt(&line, change->after, from);
	print("%s\n", line.data);
}

static struct json_object *change_to_json(const struct change *change)
{
	struct json_object *object = json_object_new_object();
	struct json_object *pmus = json_object_new_array();

	for (size_t i = 0; change->pmus && i < change->pmus->n; i++)
		json_object_array_add(pmus, json_text(change->pmus->at[i]));
	json_set_text(object, "change", verb_of(change));
	json_set_text(object, "kind", property_kind_names[change->kind]);
	json_object_object_add(object, "pmus", pmus);
	json_set_text(object, "name", change->name);
	json_set_text(object, "old", change->before);
	json_set_text(object, "new", change->after);
	return object;
}

static int run_diff(struct arguments *arguments)
{
	AUTO_MACHINE struct machine *old = NULL;
	AUTO_MACHINE struct machine *new = NULL;
	AUTO_JSON struct json_object *json =
		option_given(arguments, "json") ? json_object_new_array() : NULL;
	struct arguments plain = *arguments;
	struct changes changes = { 0 };
	struct error err;

	/* Layers on both sides would cancel out; on one, they show what they do. */
	plain.request = (struct profile_request){ .bundled = arguments->request.bundled };
	if (load_profile(&plain, arguments->operands.at[0], &old, NULL, &err) < 0 ||
	    load_profile(arguments, arguments->operands.at[1], &new, NULL, &err) < 0)
		return fail(&err);
	machine_diff(old, new, &arguments->arena, &changes);
	VEC_EACH(change, &changes)
		if (json)
			json_object_array_add(json, change_to_json(change));
		else
			print_change(change);
	if (json)
		print_json(json);
	return changes.n ? EXIT_FINDING : 0;
}

const struct command diff_command = {
	.name = "diff",
	.usage = "PROFILE PROFILE [--json]",
	.summary = "Compare two machines; options such as --with change the second",
	.example = "pmufs diff skylake-sp skylake-sp --with quirks/watchdog",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.min_operands = 2,
	.max_operands = 2,
	.takes_profile = true,
	.run = run_diff,
};
