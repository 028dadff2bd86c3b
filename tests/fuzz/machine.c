/* The targets for profiles, format files and event strings. */
#include "base/text.h"
#include "emu/event/decode.h"
#include "emu/event/encode.h"
#include "emu/event/terms.h"
#include "emu/machine/load.h"
#include "fs/render/render.h"
#include "tests/fuzz/fuzz.h"

enum {
	/* Larger machines only slow the search; tests/system/limits.bats covers them. */
	MOST_RENDERED = 64
};

/* @depth counts the directories between @directory and "sys". */
static void check_directory(const struct tree_node *directory, int depth)
{
	const char *previous = "";

	TREE_EACH(child, directory) {
		const char *target = child->kind == TREE_LINK ? child->data : "";
		int climbs = 0;

		REQUIRE(strcmp(previous, child->name) < 0 && child->parent == directory);
		REQUIRE(!strchr(child->name, '/') && !streq(child->name, ".") &&
			!streq(child->name, ".."));
		for (; startswith(target, "../") || streq(target, ".."); climbs++) {
			target += strlen("..");
			if (*target == '/')
				target++;
		}
		REQUIRE(climbs <= depth && *target != '/' && !strstr(target, "/../") &&
			!endswith(target, "/.."));
		previous = child->name;
		check_directory(child, depth + 1);
	}
}

void fuzz_profile(const char *data, size_t size)
{
	const struct profile_request request = { .name = "input", .text = data, .bundled = "none" };
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	struct error err = { 0 };

	(void)size;
	if (machine_load(&request, &machine, &err) < 0) {
		REQUIRE(err.located);
		return;
	}
	if (machine->topology.cpu_limit > MOST_RENDERED || machine->pmus.n > MOST_RENDERED ||
	    machine->topology.nodes.n > MOST_RENDERED)
		return;
	if (tree_render(machine, &tree, &err) < 0)
		REQUIRE(err.located);
	else
		check_directory(tree_child(tree->root, "sys"), 0);
}

void fuzz_format(const char *data, size_t size)
{
	AUTO_BUF struct buf printed = { 0 };
	struct config config = { 0 };
	struct field field;
	struct field again;
	struct error err;

	if (field_parse(data, &field, &err) < 0) {
		REQUIRE(!field.bits);
		return;
	}

	const uint64_t value = text_hash(data, size) & field_max(&field);

	field_print(&field, &printed);
	REQUIRE(field_parse(printed.data, &again, &err) == 0);
	REQUIRE(again.bits == field.bits && again.word == field.word);
	field_deposit(&field, value, &config);
	REQUIRE(!(config.words[field.word] & ~field.bits));
	REQUIRE(field_extract(&field, &config) == value);
}

/* Whatever is encoded, its decoded terms encode to the same. */
void fuzz_event(const char *data, size_t size)
{
	AUTO_VEC struct encodings encodings = { 0 };
	struct error err = { 0 };

	(void)size;
	if (encode(&fuzz_machine()->sources, data, &encodings, &err) < 0) {
		REQUIRE(*err.text && !encodings.n);
		return;
	}
	VEC_EACH(encoding, &encodings) {
		const struct config config = attr_config(&encoding->attr);
		AUTO_BUF struct buf terms = { 0 };
		struct encoded_terms again;

		if (!encoding->pmu)
			continue;
		terms_decode(encoding->pmu->catalog, &config, &terms);
		REQUIRE(terms_encode(encoding->pmu->catalog, terms.data, &again, &err) == 0);
		REQUIRE(config_equal(&again.config, &config));
	}
}
