#include "emu/machine/operand_parse.h"

#include "base/text.h"
#include "emu/profile/value.h"

enum {
	MAX_NAMED_OPERANDS = 256
};

static struct operand constant_operand(uint64_t value)
{
	return (struct operand){ .kind = OPERAND_CONSTANT, .constant = value, .mask = UINT64_MAX };
}

static struct operand field_operand(struct field field)
{
	return (struct operand){ .kind = OPERAND_FIELD, .field = field, .mask = UINT64_MAX };
}

static bool find_member(const char *name, struct operand *ret)
{
	for (const struct attr_member *member = attr_members; member->name; member++) {
		if (strcaseeq(name, member->name)) {
			*ret = (struct operand){ .kind = OPERAND_MEMBER,
						 .member = member,
						 .mask = UINT64_MAX };
			return true;
		}
	}
	return false;
}

static bool find_operand(const struct pmu_def *def, const char *name, struct operand *ret)
{
	const struct field *field = catalog_find_field(&def->catalog, name);
	const char *member = startswith_nocase(name, "attr.");
	const char *path = startswith_nocase(name, "has.");

	if (field && field->bits) {
		*ret = field_operand(*field);
		return true;
	}
	if (member)
		return find_member(member, ret);
	if (path && *path) {
		*ret = constant_operand(files_find(&def->files, path) ? 1 : 0);
		return true;
	}
	VEC_EACH(named, &def->driver.operands) {
		if (strcaseeq(name, named->name)) {
			*ret = named->operand;
			return true;
		}
	}
	for (int word = 0; word < CONFIG_WORDS; word++) {
		if (strcaseeq(name, config_names[word])) {
			*ret = field_operand((struct field){
				.name = config_names[word], .bits = UINT64_MAX, .word = word });
			return true;
		}
	}
	for (enum fact fact = 0; fact < FACTS; fact++) {
		if (strcaseeq(name, fact_names[fact])) {
			*ret = (struct operand){ .kind = OPERAND_FACT,
						 .fact = fact,
						 .mask = UINT64_MAX };
			return true;
		}
	}
	return false;
}

static int refuse_operand(const struct pmu_def *def, const char *name, struct error *err)
{
	const char *member = startswith_nocase(name, "attr.");
	struct suggestion suggestion = { .word = member ? member : name };

	if (member) {
		for (const struct attr_member *known = attr_members; known->name; known++)
			suggestion_offer(&suggestion, known->name);
	} else {
		for (int word = 0; word < CONFIG_WORDS; word++)
			suggestion_offer(&suggestion, config_names[word]);
		for (enum fact fact = 0; fact < FACTS; fact++)
			suggestion_offer(&suggestion, fact_names[fact]);
		VEC_EACH(named, &def->driver.operands)
			suggestion_offer(&suggestion, named->name);
		VEC_EACH(field, &def->catalog.fields)
			if (field->bits)
				suggestion_offer(&suggestion, field->name);
	}
	error_write(err, (struct where){ 0 },
		    "'%.80s' is no format field of %.80s, config word, attr.NAME or is.NAME", name,
		    def->section);
	error_suggest(err, &suggestion);
	return -EINVAL;
}

int mask_parse(char *text, uint64_t *ret, struct error *err)
{
	text = text_trim(text);

	const bool is_inverted = *text == '~';

	if (!parse_u64(is_inverted ? text_trim(text + 1) : text, ret))
		return error_set(
			err, -EINVAL,
			"'%.40s' is not a number; write a mask as 0xff, or as ~0xff for all the other bits",
			text);
	if (is_inverted)
		*ret = ~*ret;
	return 0;
}

int operand_parse(char *text, const struct pmu_def *def, struct operand *ret, struct error *err)
{
	const char *name = text_trim(strsep(&text, "&"));
	uint64_t mask = UINT64_MAX;

	if (text && mask_parse(text, &mask, err) < 0)
		return -EINVAL;
	if (!find_operand(def, name, ret))
		return refuse_operand(def, name, err);
	ret->mask &= mask;
	return 0;
}

int operand_parse_value(char *text, const struct pmu_def *def, struct operand *ret,
			struct error *err)
{
	uint64_t number;
	struct field field = { .name = "" };

	text = text_trim(text);
	if (parse_u64(text, &number)) {
		*ret = constant_operand(number);
		return 0;
	}
	if (!strchr(text, ':'))
		return operand_parse(text, def, ret, err);

	const int r = field_parse(text, &field, err);

	if (r < 0)
		return r;
	*ret = field_operand(field);
	return 0;
}

static int read_named_operands(const struct key *key, const struct key_reader *reader)
{
	const struct entries *entries = &reader->section->keys;
	struct pmu_def *def = reader->object;
	struct named_operands operands = { 0 };
	AUTO_MAP struct map seen = { 0 };

	/* The last key of each name wins. */
	for (size_t i = entries->n; i--;) {
		const struct entry *entry = &entries->at[i];

		if (entry->row != key || !map_add(&seen, entry->key) || !*entry->value)
			continue;
		if (operands.n == MAX_NAMED_OPERANDS)
			return entry_error(reader->err, entry, "more hw. keys than the limit of %d",
					   MAX_NAMED_OPERANDS);
		if (startswith_nocase(entry->value, key->name))
			return entry_error(reader->err, entry,
					   "one hw. key can't use another; write out its bits");

		struct named_operand named = { .name = entry->key, .text = entry->value };
		AUTO_FREE char *copy = xstrdup(entry->value);

		if (operand_parse_value(copy, def, &named.operand, reader->err) < 0)
			return entry_error(reader->err, entry, "%s", reader->err->text);
		ARENA_PUSH(reader->arena, &operands, named);
	}
	def->driver.operands = operands;
	return 0;
}

static void write_named_operands(const struct key *key, const void *object, struct key_values *out)
{
	const struct pmu_def *def = object;

	(void)key;
	VEC_EACH(named, &def->driver.operands) {
		struct key_value *value = key_value_add(out, named->name, "%s", named->text);
		AUTO_BUF struct buf meaning = { 0 };

		operand_describe(&named->operand, &meaning);
		value->meaning = arena_strdup(out->arena, buf_text(&meaning));
	}
}

const struct key_type key_type_named_operand = { .read_all = read_named_operands,
						 .write = write_named_operands,
						 .is_for_opens = true };
