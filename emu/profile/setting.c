#include "emu/profile/setting.h"

#include "base/text.h"
#include "emu/profile/header.h"
#include "emu/profile/schema.h"

/* A slip in the name of one of these would add a section, and nobody would notice. */
static bool must_exist(enum section_kind kind)
{
	return kind == SECTION_PMU || kind == SECTION_TEMPLATE || kind == SECTION_CACHE;
}

/* SECTION is a PMU's name, or any section's whole header. Says whether @name is either. */
static bool find_header(const struct document *document, const char *name,
			struct section_header *ret)
{
	struct error ignored;

	*ret = (struct section_header){ .kind = SECTION_PMU, .name = EVERY_CORE_PMU };
	if (strcaseeq(name, EVERY_CORE_PMU))
		return true;
	if (!strcaseeq(name, "machine") && document_find(document, SECTION_PMU, name)) {
		ret->name = arena_strdup(document->arena, name);
		return true;
	}
	if (header_parse(name, document->arena, ret, &ignored) < 0 || ret->kind == SECTION_CPUINFO)
		return false;
	return !must_exist(ret->kind) || document_find(document, ret->kind, ret->name);
}

static int refuse_section(const struct document *document, const char *name, struct where where,
			  struct error *err)
{
	struct suggestion suggestion = { .word = name };

	suggestion_offer(&suggestion, "machine");
	VEC_EACH(each, &document->sections) {
		const struct section *section = *each;
		const char *rest = startswith(name, section->name);

		if (section->kind != SECTION_PMU || section->removed)
			continue;
		suggestion_offer(&suggestion, section->name);

		/* "uncore_imc_0" is an instance of [pmu uncore_imc]. */
		if (rest && *rest == '_' && !suggestion.best)
			suggestion.best = section->name;
	}
	error_write(err, where, "the profile has no section '%.80s'", name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; name 'machine', a PMU's section or '@core'");
	return -ENOENT;
}

int setting_read(const char *setting, const struct document *document, struct document *layer,
		 struct error *err)
{
	const struct where where = { .file = arena_printf(layer->arena, "--set %.200s", setting) };
	AUTO_FREE char *copy = xstrdup(setting);
	char *value = copy;
	char *target = strsep(&value, "=");

	if (!value || !strchr(target, ':'))
		return error_at(err, where, -EINVAL,
				"write SECTION:KEY=VALUE, such as cpu:counters=2");

	/* Both a PMU's name and a key may hold colons, so try each in turn. */
	for (char *colon = strchr(target, ':'); colon; colon = strchr(colon + 1, ':')) {
		AUTO_FREE char *name = xstrndup(target, (size_t)(colon - target));
		struct section_header header;

		if (!find_header(document, text_trim(name), &header))
			continue;

		const char *key = text_trim(colon + 1);

		if (header.kind == SECTION_MACHINE && strcaseeq(key, "include"))
			return error_at(err, where, -EINVAL, "use --with to add a profile");
		return section_add(layer, document_open(layer, &header, where), key,
				   text_trim(value), where, err);
	}
	return refuse_section(document, strsep(&target, ":"), where, err);
}

bool setting_is_for_machine(const char *setting)
{
	AUTO_FREE char *name = xstrndup(setting, strcspn(setting, ":"));

	return strcaseeq(text_trim(name), "machine");
}
