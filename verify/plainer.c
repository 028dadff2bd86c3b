#include "verify/plainer.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "emu/event/term.h"

struct term_edit {
	void (*change)(struct event_term *term, const struct term_edit *edit);
	enum trait trait;
	const char *old_name;
	const char *new_name;
	struct arena *arena;
};

static const char *edit_terms(const char *terms, const struct term_edit *edit)
{
	AUTO_BUF struct buf edited = { 0 };

	for (char *rest = arena_strdup(edit->arena, terms); rest;) {
		struct event_term term = term_next(&rest);

		edit->change(&term, edit);
		buf_puts(&edited, term.name);
		if (term.value)
			buf_printf(&edited, "=%s", term.value);
		if (rest)
			buf_putc(&edited, ',');
	}
	return arena_strdup(edit->arena, buf_text(&edited));
}

static void edit_event_files(struct sketch *sketch, const struct term_edit *edit)
{
	VEC_EACH(line, &sketch->lines)
		if (sketch_line_event(line))
			line->value = edit_terms(line->value, edit);
}

static void edit_all_terms(struct sketch *sketch, const struct term_edit *edit)
{
	sketch->terms = edit_terms(sketch->terms, edit);
	edit_event_files(sketch, edit);
}

static void change_value(struct event_term *term, const struct term_edit *edit)
{
	uint64_t value;

	if (!term->value || !parse_u64(term->value, &value))
		return;
	if (edit->trait == TRAIT_VALUE)
		term->value = "1";
	else if (edit->trait == TRAIT_DECIMAL && value > 9)
		term->value = arena_printf(edit->arena, "%#" PRIx64, value);
	else if (edit->trait == TRAIT_BIG_VALUE && value > UINT32_MAX)
		term->value = arena_printf(edit->arena, "%#" PRIx64, (value & UINT16_MAX) | 0x10);
	else if (edit->trait == TRAIT_TOP_BIT && value > INT64_MAX)
		term->value = arena_printf(edit->arena, "%#" PRIx64, value >> 16);
}

static void give_flag_a_value(struct event_term *term, const struct term_edit *edit)
{
	(void)edit;
	if (!term->value)
		term->value = "1";
}

static void change_name(struct event_term *term, const struct term_edit *edit)
{
	if (streq(term->name, edit->old_name))
		term->name = edit->new_name;
}

/* @old_name is that of a file in @directory. An event's .scale and .unit follow it. */
static void rename_file(struct sketch *sketch, const char *directory, const char *old_name,
			const char *new_name, struct arena *arena)
{
	const struct term_edit edit = {
		.change = change_name, .old_name = old_name, .new_name = new_name, .arena = arena
	};
	const char *old_key = arena_printf(arena, "%s%s", directory, old_name);

	VEC_EACH(line, &sketch->lines) {
		const char *suffix = line->key ? startswith(line->key, old_key) : NULL;

		if (suffix && (!*suffix || (*suffix == '.' && event_file_is_note(line->key))))
			line->key = arena_printf(arena, "%s%s%s", directory, new_name, suffix);
	}
	edit_all_terms(sketch, &edit);
}

/* The name of the field or event, if the line defines one in @directory. */
static const char *name_in(const struct sketch_line *line, const char *directory)
{
	if (!sketch_line_field(line) && !sketch_line_event(line))
		return NULL;
	return startswith(line->key, directory);
}

void sketch_use_plain_names(struct sketch *sketch, const char *directory, struct arena *arena)
{
	unsigned int count = 0;

	VEC_EACH(line, &sketch->lines) {
		const char *name = name_in(line, directory);

		if (name)
			rename_file(sketch, directory, name,
				    arena_printf(arena, "%c%u", *directory, count++), arena);
	}
}

static const char *name_without(const char *name, enum trait trait, struct arena *arena)
{
	char *plainer = arena_strdup(arena, name);

	for (char *c = plainer; *c; c++) {
		if (trait == TRAIT_CAPITALS)
			*c = (char)tolower((unsigned char)*c);
		if (trait == TRAIT_PUNCTUATION && !isalnum((unsigned char)*c))
			*c = '_';
	}
	if (trait == TRAIT_LONG_NAME && strlen(name) > LONGEST_PLAIN_NAME)
		plainer[LONGEST_PLAIN_NAME] = '\0';
	return plainer;
}

static void change_names(struct sketch *sketch, const char *directory, enum trait trait,
			 struct arena *arena)
{
	VEC_EACH(line, &sketch->lines) {
		const char *name = name_in(line, directory);

		if (name)
			rename_file(sketch, directory, name, name_without(name, trait, arena),
				    arena);
	}
}

/* Moves the ranges down to bit 0, with one bit between them. */
static uint64_t pack_ranges(uint64_t bits)
{
	uint64_t packed = 0;
	int next = 0;

	for (int bit = __builtin_ctzll(bits); bit < 64; bit++) {
		if (bits & BIT(bit))
			packed |= BIT(next++);
		else if (bits & BIT(bit - 1))
			next++;
	}
	return packed;
}

static struct field field_without(struct field field, enum trait trait)
{
	const int width = field_width(&field);

	if (trait == TRAIT_SPLIT)
		field.bits = field_max(&field);
	else if (trait == TRAIT_HIGH_BITS)
		field.bits = pack_ranges(field.bits);
	else if (trait == TRAIT_ONE_BIT && width == 1)
		field.bits = 0xf;
	else if (trait == TRAIT_WIDE && width > 32)
		field.bits = UINT16_MAX;
	else if (trait == TRAIT_WHOLE_WIDTH && width == 64)
		field.bits >>= 16;
	else if (field.word > 0 && (int)trait == TRAIT_CONFIG1 + field.word - 1)
		field.word = 0;
	return field;
}

static void change_fields(struct sketch *sketch, enum trait trait, struct arena *arena)
{
	struct config taken = { 0 };

	VEC_EACH(line, &sketch->lines) {
		AUTO_BUF struct buf format = { 0 };
		struct field field = { 0 };
		struct error ignored;

		if (!line->key)
			taken = (struct config){ 0 };
		if (!sketch_line_field(line) || field_parse(line->value, &field, &ignored) < 0)
			continue;
		field = field_without(field, trait);
		/* Fields that lay side by side must not come to overlap. */
		while (sketch->kind != CASE_OVERLAP && (field.bits & taken.words[field.word]) &&
		       !(field.bits & BIT(63)))
			field.bits <<= 1;
		taken.words[field.word] |= field.bits;
		field_print(&field, &format);
		line->value = arena_strdup(arena, format.data);
	}
}

static void end_files_plainly(struct sketch *sketch)
{
	VEC_EACH(line, &sketch->lines)
		if (line->ending) {
			line->ending = "\n";
			line->ending_size = 1;
		}
}

static void set_cpumask(struct sketch *sketch, const char *cpus)
{
	VEC_EACH(line, &sketch->lines)
		if (line->key && streq(line->key, "cpumask"))
			line->value = cpus;
}

bool sketch_remove_trait(struct sketch *sketch, enum trait trait, struct arena *arena)
{
	struct term_edit edit = { .trait = trait, .arena = arena };

	switch (trait) {
	case TRAIT_VALUE:
	case TRAIT_DECIMAL:
	case TRAIT_BIG_VALUE:
	case TRAIT_TOP_BIT:
		edit.change = change_value;
		edit_all_terms(sketch, &edit);
		return true;
	case TRAIT_FLAG_IN_FILE:
		edit.change = give_flag_a_value;
		edit_event_files(sketch, &edit);
		return true;
	case TRAIT_CAPITALS:
	case TRAIT_PUNCTUATION:
	case TRAIT_LONG_NAME:
		change_names(sketch, "format/", trait, arena);
		change_names(sketch, "events/", trait, arena);
		return true;
	case TRAIT_SPLIT:
	case TRAIT_ONE_BIT:
	case TRAIT_HIGH_BITS:
	case TRAIT_WIDE:
	case TRAIT_WHOLE_WIDTH:
	case TRAIT_CONFIG1:
	case TRAIT_CONFIG2:
	case TRAIT_CONFIG3:
	case TRAIT_CONFIG4:
		change_fields(sketch, trait, arena);
		return true;
	case TRAIT_NO_NEWLINE:
	case TRAIT_NUL_BYTES:
		end_files_plainly(sketch);
		return true;
	case TRAIT_CPU_RANGE:
		set_cpumask(sketch, "0,2");
		return true;
	default:
		return false;
	}
}
