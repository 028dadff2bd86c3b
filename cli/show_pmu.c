/* One PMU: a diagram of its fields, then its events, files and rules. */
#include "base/text.h"
#include "cli/print.h"
#include "cli/show.h"
#include "inspect/property_pmu.h"

enum {
	MAX_NAME_COLUMN = 40
};

static void print_row(int width, const char *name, const char *rest)
{
	AUTO_BUF struct buf left = { 0 };
	AUTO_BUF struct buf right = { 0 };

	add_one_line(&left, name);
	add_one_line(&right, rest);
	if (*rest)
		print("  %-*s  %s\n", width, buf_text(&left), buf_text(&right));
	else
		print("  %s\n", buf_text(&left));
}

static int widen(int width, const char *name)
{
	return MAX(width, (int)strnlen(name, MAX_NAME_COLUMN));
}

/* The number of each byte's lowest bit stands over that bit. */
static void print_ruler(int width, int word, int bits)
{
	AUTO_BUF struct buf ruler = { 0 };

	for (int low = bits - 8; low >= 0; low -= 8)
		buf_printf(&ruler, "%8d%s", low, low ? " " : "");
	print("\n%-*s  %s\n", width + 2, config_names[word], buf_text(&ruler));
}

static void print_field(int width, const struct field *field, int bits)
{
	AUTO_BUF struct buf format = { 0 };
	AUTO_BUF struct buf row = { 0 };

	for (int bit = bits - 1; bit >= 0; bit--)
		buf_printf(&row, "%c%s", field->bits & BIT(bit) ? '#' : '.', bit % 8 ? "" : " ");
	field_print(field, &format);
	buf_printf(&row, " %s", strchr(format.data, ':') + 1);
	print_row(width, field->name, row.data);
}

static int compare_positions(const void *a, const void *b)
{
	const struct field *left = a;
	const struct field *right = b;
	const int by_lowest_bit = __builtin_ctzll(left->bits) - __builtin_ctzll(right->bits);

	if (by_lowest_bit)
		return by_lowest_bit;
	if (field_width(left) != field_width(right))
		return field_width(right) - field_width(left);
	return strcmp(left->name, right->name);
}

/* Each field has a row of its own, since fields may overlap. */
static void print_word(const struct pmu_def *def, int word, int width)
{
	AUTO_VEC VEC(struct field) fields = { 0 };
	uint64_t used = 0;

	VEC_EACH(field, &def->catalog.fields)
		if (field->bits && field->word == word) {
			VEC_PUSH(&fields, *field);
			used |= field->bits;
		}
	if (!used)
		return;

	const int bits = 64 - __builtin_clzll(used) / 8 * 8;

	VEC_SORT(&fields, compare_positions);
	print_ruler(width, word, bits);
	VEC_EACH(field, &fields)
		print_field(width, field, bits);
}

static void print_fields(const struct pmu_def *def)
{
	const char *heading = "\nmalformed fields\n";
	int width = (int)strlen("config1");

	VEC_EACH(field, &def->catalog.fields)
		width = widen(width, field->name);
	for (int word = 0; word < CONFIG_WORDS; word++)
		print_word(def, word, width);
	VEC_EACH(field, &def->catalog.fields)
		if (!field->bits) {
			print("%s", heading);
			print_row(width, field->name, "");
			heading = "";
		}
}

static void print_properties(const struct properties *properties, enum property_kind kind)
{
	int width = 0;

	VEC_EACH(property, properties)
		if (property->kind == kind && !property->is_derived)
			width = widen(width, property->name);
	if (width)
		print("\n%ss\n", property_kind_names[kind]);
	VEC_EACH(property, properties)
		if (property->kind == kind && !property->is_derived)
			print_row(width, property->name, property->value);
}

void show_pmu(const struct machine *machine, const struct pmu *pmu)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_BUF struct buf title = { 0 };
	struct properties properties = { .arena = &arena };

	add_one_line(&title, pmu->name);
	buf_printf(&title, ": type %u, in devices/", pmu->type);
	add_one_line(&title, pmu->path);
	if (pmu->def->instances > 1)
		buf_printf(&title, ", one of %zu instances", pmu->def->instances);
	print("%s\n", title.data);
	print_fields(pmu->def);
	properties_of_instance(machine, pmu, &properties);
	properties_of_def(pmu->def, &properties);
	print_properties(&properties, PROPERTY_EVENT);
	print_properties(&properties, PROPERTY_FILE);
	print_properties(&properties, PROPERTY_RULE);
}
