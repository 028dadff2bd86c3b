#include "emu/profile/header.h"

#include <ctype.h>

#include "base/text.h"
#include "emu/profile/kernel_version.h"
#include "emu/profile/value.h"

static const struct {
	const char *word;
	const char *form; /* With what follows the word, if anything does. */
	bool may_have_name;
} headers[SECTION_KINDS] = {
	[SECTION_MACHINE] = { .word = "machine" },
	[SECTION_PMU] = { .word = "pmu", .form = "pmu NAME" },
	[SECTION_TEMPLATE] = { .word = "template", .form = "template NAME" },
	[SECTION_TOPOLOGY] = { .word = "topology" },
	[SECTION_CACHE] = { .word = "cache", .form = "cache NAME" },
	[SECTION_NODE] = { .word = "node", .form = "node LIST" },
	[SECTION_CPUS] = { .word = "cpus", .form = "cpus LIST" },
	[SECTION_CPUINFO] = { .word = "cpuinfo" },
	[SECTION_CPUID] = { .word = "cpuid", .may_have_name = true },
	[SECTION_SYS] = { .word = "sys" },
	[SECTION_WORKLOAD] = { .word = "workload" },
	[SECTION_PHASE] = { .word = "phase", .form = "phase NAME" },
};

const char *header_form(enum section_kind kind)
{
	if (headers[kind].form)
		return headers[kind].form;
	return headers[kind].word;
}

static int parse_name(const char *text, struct arena *arena, struct section_header *header,
		      struct error *err)
{
	const char *word = headers[header->kind].word;
	const char *form = headers[header->kind].form;

	if (form && !*text)
		return error_set(err, -EINVAL, "[%s] lacks its%s; write [%s]", word,
				 form + strlen(word), form);
	if (!form && *text && !headers[header->kind].may_have_name)
		return error_set(err, -EINVAL, "[%s] takes no name", word);
	if (*text == '"')
		return value_unquote_name(text, arena, &header->name, err);
	if (strcaseeq(text, EVERY_CORE_PMU))
		header->name = EVERY_CORE_PMU;
	else
		header->name = arena_strdup(arena, text);
	return 0;
}

static int refuse_word(const char *word, bool has_name, struct error *err)
{
	struct suggestion suggestion = { .word = word };

	for (enum section_kind kind = 0; kind < SECTION_KINDS; kind++)
		suggestion_offer(&suggestion, headers[kind].word);
	error_write(err, (struct where){ 0 }, "unknown section '%.80s'", word);
	error_suggest(err, &suggestion);
	if (has_name)
		return -EINVAL;

	/* "[cpu]" is as likely to be a PMU's name as a slip for a short word such as "cpus". */
	if (!suggestion.best)
		error_append(err, "; a PMU's section is [pmu %.80s]", word);
	else if (strlen(suggestion.best) <= strlen("cpus"))
		error_append(err, " A PMU's section is [pmu %.80s]", word);
	return -EINVAL;
}

/* Where the last word of text[0..end) starts. */
static size_t last_word(const char *text, size_t end)
{
	while (end > 0 && text_is_space(text[end - 1]))
		end--;
	while (end > 0 && !text_is_space(text[end - 1]))
		end--;
	return end;
}

/* A name may hold spaces, so only a word that starts as a version does is taken for one. */
static bool looks_like_version(const char *word)
{
	if (startswith_nocase(word, "v"))
		word++;
	return isdigit((unsigned char)*word) && !strchr(word, '"');
}

/* Cuts each "since VERSION" and "before VERSION" off the end of @text. */
static int cut_kernel_range(char *text, struct kernel_range *range, struct error *err)
{
	for (;;) {
		const size_t version = last_word(text, strlen(text));
		const size_t keyword = last_word(text, version);

		if (!looks_like_version(text + version))
			return 0;

		AUTO_FREE char *copy = xstrndup(text + keyword, version - keyword);
		const char *word = text_trim(copy);
		int *end = NULL;

		if (strcaseeq(word, "since"))
			end = &range->since;
		else if (strcaseeq(word, "before"))
			end = &range->before;
		if (!end)
			return 0;
		if (*end)
			return error_set(err, -EINVAL, "the header says '%s' twice; keep one",
					 word);

		const int r = kernel_version_parse(text_trim(text + version), end, err);

		if (r < 0)
			return r;
		text[keyword] = '\0';
	}
}

int header_parse(const char *text, struct arena *arena, struct section_header *ret,
		 struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	struct kernel_range kernels = { 0 };
	const int r = cut_kernel_range(copy, &kernels, err);

	if (r < 0)
		return r;
	if (kernels.before && kernels.before <= kernels.since)
		return error_set(err, -EINVAL,
				 "no kernel fits the header: 'before' must be later than 'since'");

	char *rest = copy;
	const char *word = text_next_word(&rest);
	const char *name = text_rest(rest);

	for (enum section_kind kind = 0; kind < SECTION_KINDS; kind++) {
		if (strcaseeq(word, headers[kind].word)) {
			*ret = (struct section_header){ .kind = kind, .kernels = kernels };
			return parse_name(name, arena, ret, err);
		}
	}
	return refuse_word(word, *name != '\0', err);
}
