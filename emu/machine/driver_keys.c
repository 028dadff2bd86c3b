#include "emu/machine/driver_keys.h"

#include "base/text.h"
#include "emu/machine/pmu.h"
#include "emu/profile/value.h"

enum {
	EXCLUDE_ALL = (1 << EXCLUDE_BITS) - 1,
	HIGHEST_PRECISE_IP = 3,
};

static struct driver *driver_of(const struct key_reader *reader)
{
	struct pmu_def *def = reader->object;

	return &def->driver;
}

static void set_context_defaults(struct driver *driver)
{
	const bool is_core = driver->context == CONTEXT_CORE || driver->context == CONTEXT_TASK;

	driver->other_cpu = driver->context == CONTEXT_CPU ? ALLOWED : ENOENT;
	driver->sampling = is_core ? ALLOWED : EINVAL;
	driver->exclude = is_core ? ALLOWED : EINVAL;
}

static int read_context(const struct key *key, const struct entry *entry,
			const struct key_reader *reader)
{
	const int r = key_type_choice.read(key, entry, reader);

	set_context_defaults(driver_of(reader));
	return r;
}

static void write_context(const struct key *key, const void *object, struct key_values *out)
{
	key_type_choice.write(key, object, out);
}

const struct key_type key_type_context = { .read = read_context, .write = write_context };

static int read_host(const struct key *key, const struct entry *entry,
		     const struct key_reader *reader)
{
	if (strchr(entry->value, '/') || path_check(entry->value, reader->err) < 0)
		return entry_error(reader->err, entry, "'%.80s' is not the name of a PMU",
				   entry->value);
	return key_type_text.read(key, entry, reader);
}

static void write_host(const struct key *key, const void *object, struct key_values *out)
{
	key_type_text.write(key, object, out);
}

const struct key_type key_type_host = { .read = read_host, .write = write_host };

static int read_verdict(const struct key *key, const struct entry *entry,
			const struct key_reader *reader)
{
	AUTO_FREE char *others = xasprintf("'%s' or ", key->words[0]);
	int *verdict = key_member(key, reader);

	for (int i = 0; key->words[i]; i++) {
		if (strcaseeq(entry->value, key->words[i])) {
			*verdict = -i;
			return 0;
		}
	}
	return value_errno(entry, entry->value, others, verdict, reader->err);
}

static const char *verdict_word(const struct key *key, int verdict)
{
	if (verdict > 0)
		return errno_name(verdict);
	return key->words[-verdict];
}

static void write_verdict(const struct key *key, const void *object, struct key_values *out)
{
	const int *verdict = key_member_of(key, object);

	key_value_add(out, key->name, "%s", verdict_word(key, *verdict));
}

const struct key_type key_type_verdict = { .read = read_verdict, .write = write_verdict };

static int add_exclude_bit(const struct entry *entry, const char *name, unsigned int *mask,
			   struct error *err)
{
	if (startswith_nocase(name, "exclude_"))
		name += strlen("exclude_");
	for (unsigned int bit = 0; bit < EXCLUDE_BITS; bit++) {
		if (strcaseeq(name, exclude_names[bit])) {
			*mask |= 1U << bit;
			return 0;
		}
	}
	return entry_error(err, entry,
			   "unknown bit '%.40s'; write user, kernel, hv, idle, host or guest",
			   name);
}

/* VERDICT[:BITS] */
static int read_exclude(const struct key *key, const struct entry *entry,
			const struct key_reader *reader)
{
	struct driver *driver = driver_of(reader);
	AUTO_FREE char *copy = xstrdup(entry->value);
	char *bits = copy;
	struct entry verdict = *entry;

	verdict.value = text_trim(strsep(&bits, ":"));
	if (bits)
		driver->exclude_mask = 0;
	for (const char *name; (name = text_next(&bits, "," SPACES));) {
		const int r = add_exclude_bit(entry, name, &driver->exclude_mask, reader->err);

		if (r < 0)
			return r;
	}
	return read_verdict(key, &verdict, reader);
}

static void write_exclude(const struct key *key, const void *object, struct key_values *out)
{
	const struct driver *driver = &((const struct pmu_def *)object)->driver;
	const bool lists_bits = driver->exclude != ALLOWED && driver->exclude_mask != EXCLUDE_ALL;
	AUTO_BUF struct buf bits = { 0 };

	for (int bit = 0; lists_bits && bit < EXCLUDE_BITS; bit++)
		if (driver->exclude_mask & BIT(bit))
			buf_printf(&bits, "%c%s", bits.size ? ',' : ':', exclude_names[bit]);
	key_value_add(out, key->name, "%s%s", verdict_word(key, driver->exclude), buf_text(&bits));
}

const struct key_type key_type_exclude = { .read = read_exclude, .write = write_exclude };

static int read_fixed(const struct key *key, const struct entry *entry,
		      const struct key_reader *reader)
{
	struct driver *driver = driver_of(reader);
	struct cpuset listed;

	if (*entry->value == '-' || !strpbrk(entry->value, ",-"))
		return key_type_int.read(key, entry, reader);
	if (cpuset_parse(entry->value, &listed, reader->err) < 0 || cpuset_last(&listed) < 0 ||
	    cpuset_last(&listed) >= MAX_FIXED_COUNTERS)
		return entry_error(
			reader->err, entry,
			"'%.40s' is no number of counters, or list of them from 0 to %d such as 0-2,4-6",
			entry->value, MAX_FIXED_COUNTERS - 1);
	driver->fixed = __builtin_popcountll(listed.words[0]);
	driver->fixed_gaps = (uint16_t)(~listed.words[0] & (BIT(cpuset_last(&listed)) - 1));
	return 0;
}

static void write_fixed(const struct key *key, const void *object, struct key_values *out)
{
	const struct driver *driver = &((const struct pmu_def *)object)->driver;
	AUTO_BUF struct buf list = { 0 };

	if (!driver->fixed_gaps) {
		key_type_int.write(key, object, out);
		return;
	}
	for (int number = 0; number < MAX_FIXED_COUNTERS; number++)
		if (driver_counters(driver) & FIXED_COUNTER(number))
			buf_printf(&list, "%s%d", list.size ? "," : "", number);
	/* One number alone would be read as a count. */
	if (driver->fixed == 1)
		key_value_add(out, key->name, "%s-%s", buf_text(&list), buf_text(&list));
	else
		key_value_add(out, key->name, "%s", buf_text(&list));
}

const struct key_type key_type_fixed = { .read = read_fixed, .write = write_fixed };

static int read_core_bool(const struct key *key, const struct entry *entry,
			  const struct key_reader *reader)
{
	return key_type_bool.read(key, entry, reader);
}

static void write_core_bool(const struct key *key, const void *object, struct key_values *out)
{
	const struct pmu_def *def = object;

	if (def->driver.takes_generic)
		key_type_bool.write(key, object, out);
}

const struct key_type key_type_core_bool = { .read = read_core_bool, .write = write_core_bool };

static int default_max_precise(const struct pmu_def *def)
{
	AUTO_FREE char *cap = file_line(files_find(&def->files, "caps/max_precise"));
	uint64_t precise;

	if (cap && parse_u64(cap, &precise) && precise < HIGHEST_PRECISE_IP)
		return (int)precise;
	return HIGHEST_PRECISE_IP;
}

static int default_branch_depth(const struct pmu_def *def)
{
	AUTO_FREE char *cap = file_line(files_find(&def->files, "caps/branches"));
	uint64_t depth;

	if (cap && parse_u64(cap, &depth))
		return (int)MIN(depth, MAX_BRANCH_DEPTH);
	return 0;
}

int driver_build(const struct key *keys, const struct key_reader *reader)
{
	struct driver *driver = driver_of(reader);

	*driver = (struct driver){ .context = CONTEXT_CPU,
				   .exclude_mask = EXCLUDE_ALL,
				   .extended_type = true,
				   .max_precise = default_max_precise(reader->object),
				   .branch_depth = default_branch_depth(reader->object) };
	set_context_defaults(driver);

	const int r = keys_read(keys, reader);

	if (r < 0)
		return r;
	if (driver->taken > driver->counters)
		return entry_error(reader->err, section_get(reader->section, "taken"),
				   "%d is more than the PMU's 'counters = %d'", driver->taken,
				   driver->counters);
	return 0;
}
