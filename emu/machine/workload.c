/* Reading and checking what a section says of a workload. workload_fit.c fills in the rest. */
#include "emu/machine/workload.h"

#include <math.h>

#include "base/text.h"
#include "emu/profile/value.h"

enum {
	LARGEST_FACTOR = 1000
};

/* People round their percentages. */
static const double rounding = 0.0051;

const struct top_down_branch top_down_branches[TOP_DOWN_BRANCHES] = {
#define BRANCH(whole_member, part_member)                               \
	{                                                               \
		.whole_name = #whole_member, .part_name = #part_member, \
		.whole = offsetof(struct workload, whole_member),       \
		.part = offsetof(struct workload, part_member)          \
	}
	BRANCH(retiring, heavy_operations),
	BRANCH(bad_speculation, branch_mispredicts),
	BRANCH(frontend_bound, fetch_latency),
	BRANCH(backend_bound, memory_bound),
#undef BRANCH
};

double workload_get(const struct workload *workload, size_t offset)
{
	return *(const double *)((const char *)workload + offset);
}

void workload_set(struct workload *workload, size_t offset, double value)
{
	*(double *)((char *)workload + offset) = value;
}

struct workload_spec workload_spec_empty(void)
{
	struct workload_spec spec;

	WORKLOAD_EACH(offset) {
		workload_set(&spec.values, offset, NAN);
		workload_set(&spec.factors, offset, NAN);
	}
	return spec;
}

/* Whether @text is a number and then @suffix, with or without a space between. */
static bool parse_with_suffix(const char *text, const char *suffix, double *ret)
{
	const size_t length = strlen(text);

	if (length < strlen(suffix) || !strcaseeq(text + length - strlen(suffix), suffix))
		return false;

	AUTO_FREE char *number = xstrndup(text, length - strlen(suffix));

	return parse_double(text_trim(number), ret);
}

int value_share(const struct entry *entry, double *ret, struct error *err)
{
	double share;

	if (parse_with_suffix(entry->value, "%", &share))
		share /= 100;
	else if (!parse_double(entry->value, &share))
		return entry_error(
			err, entry,
			"'%.40s' is no share; write one such as 70%% or 0.7, with a point",
			entry->value);
	else if (share > 1 && share <= 100)
		return entry_error(err, entry,
				   "%.40s is more than the whole; did you mean %.40s%%?",
				   entry->value, entry->value);
	if (share < 0 || share > 1)
		return entry_error(err, entry, "%.40s is outside the limit of 0 to 100%%",
				   entry->value);
	*ret = share;
	return 0;
}

int value_quantity(const struct entry *entry, const char *unit, double high, double *ret,
		   struct error *err)
{
	double number;

	if (!parse_double(entry->value, &number) && !parse_with_suffix(entry->value, unit, &number))
		return entry_error(err, entry,
				   "'%.40s' is no number%s%s; write one such as 2.5, with a point",
				   entry->value, *unit ? " of " : "", unit);
	if (number < 0 || number > high)
		return entry_error(err, entry, "%.40s is outside the limit of 0 to %.0f",
				   entry->value, high);
	*ret = number;
	return 0;
}

static int read_share(const struct key *key, const struct entry *entry,
		      const struct key_reader *reader)
{
	return value_share(entry, key_member(key, reader), reader->err);
}

static void write_share(const struct key *key, const void *object, struct key_values *out)
{
	const double *share = key_member_of(key, object);

	if (!isnan(*share))
		key_value_add(out, key->name, "%.10g%%", *share * 100);
}

const struct key_type key_type_share = { .read = read_share, .write = write_share };

static int read_quantity(const struct key *key, const struct entry *entry,
			 const struct key_reader *reader)
{
	struct workload_spec *spec = reader->object;
	double value = NAN;
	double factor = NAN;

	if (!parse_with_suffix(entry->value, "x", &factor)) {
		const int r = value_quantity(entry, key->words[0], key->high, &value, reader->err);

		if (r < 0)
			return r;
		factor = NAN;
	} else if (factor < 0 || factor > LARGEST_FACTOR) {
		return entry_error(reader->err, entry, "%.40s is outside the limit of 0x to %dx",
				   entry->value, LARGEST_FACTOR);
	}
	workload_set(&spec->values, key->offset, value);
	workload_set(&spec->factors, key->offset, factor);
	return 0;
}

static void write_quantity(const struct key *key, const void *object, struct key_values *out)
{
	const struct workload_spec *spec = object;
	const double value = workload_get(&spec->values, key->offset);
	const double factor = workload_get(&spec->factors, key->offset);

	if (!isnan(value))
		key_value_add(out, key->name, "%.10g", value);
	else if (!isnan(factor))
		key_value_add(out, key->name, "%.10gx", factor);
}

const struct key_type key_type_quantity = { .read = read_quantity, .write = write_quantity };

/* A sum of shares, with the names of its terms and the last line that gave one. */
struct share_sum {
	const struct section *section;
	const char *prefix;
	double total;
	struct buf terms;
	const struct entry *last;
};

static void share_sum_free(struct share_sum *sum)
{
	buf_free(&sum->terms);
}

static void add_share(struct share_sum *sum, const char *name, double share)
{
	if (isnan(share))
		return;

	AUTO_FREE char *key = xasprintf("%s%s", sum->prefix, name);
	const struct entry *entry = section_get(sum->section, key);

	sum->total += share;
	buf_printf(&sum->terms, "%s%s %.4g%%", sum->terms.size ? ", " : "", name, share * 100);

	/* A section holds its entries in the order in which they were given. */
	if (entry && (!sum->last || entry > sum->last))
		sum->last = entry;
}

static int check_part(const struct workload *values, const struct top_down_branch *branch,
		      const struct section *section, const char *prefix, struct error *err)
{
	AUTO(share_sum_free) struct share_sum both = { .section = section, .prefix = prefix };
	const double whole = workload_get(values, branch->whole);
	const double part = workload_get(values, branch->part);

	add_share(&both, branch->whole_name, whole);
	add_share(&both, branch->part_name, part);
	if (both.last && part > whole)
		return entry_error(err, both.last,
				   "%s (%.4g%%) is a part of %s (%.4g%%), so it can't be larger",
				   branch->part_name, part * 100, branch->whole_name, whole * 100);
	return 0;
}

static int check_top_down(const struct workload *values, const struct section *section,
			  const char *prefix, struct error *err)
{
	AUTO(share_sum_free) struct share_sum sum = { .section = section, .prefix = prefix };
	bool has_all = true;

	for (size_t i = 0; i < TOP_DOWN_BRANCHES; i++) {
		const struct top_down_branch *branch = &top_down_branches[i];
		const int r = check_part(values, branch, section, prefix, err);

		if (r < 0)
			return r;
		if (!isnan(workload_get(values, branch->whole))) {
			add_share(&sum, branch->whole_name, workload_get(values, branch->whole));
		} else {
			add_share(&sum, branch->part_name, workload_get(values, branch->part));
			has_all = false;
		}
	}
	if (sum.last && (sum.total > 1 + rounding || (has_all && sum.total < 1 - rounding)))
		return entry_error(
			err, sum.last,
			"the top-down shares add up to %.4g%% (%s); make them 100%%, or leave one out to take the rest",
			sum.total * 100, buf_text(&sum.terms));
	return 0;
}

static int check_instruction_mix(const struct workload *values, const struct section *section,
				 const char *prefix, struct error *err)
{
	AUTO(share_sum_free) struct share_sum sum = { .section = section, .prefix = prefix };

	add_share(&sum, "load_share", values->load_share);
	add_share(&sum, "store_share", values->store_share);
	add_share(&sum, "branch_share", values->branch_share);
	add_share(&sum, "float_share", values->float_share);
	if (sum.last && sum.total > 1 + rounding)
		return entry_error(err, sum.last,
				   "the kinds of instruction add up to %.4g%% (%s); lower one",
				   sum.total * 100, buf_text(&sum.terms));
	return 0;
}

int workload_spec_check(const struct workload_spec *spec, const struct section *section,
			const char *prefix, struct error *err)
{
	const int r = check_top_down(&spec->values, section, prefix, err);

	if (r < 0)
		return r;
	return check_instruction_mix(&spec->values, section, prefix, err);
}

void workload_spec_inherit(struct workload_spec *spec, const struct workload_spec *from)
{
	struct workload inherited = from->values;
	bool has_top_down = false;

	for (size_t i = 0; i < TOP_DOWN_BRANCHES; i++)
		if (!isnan(workload_get(&spec->values, top_down_branches[i].whole)) ||
		    !isnan(workload_get(&spec->values, top_down_branches[i].part)))
			has_top_down = true;
	for (size_t i = 0; has_top_down && i < TOP_DOWN_BRANCHES; i++) {
		workload_set(&inherited, top_down_branches[i].whole, NAN);
		workload_set(&inherited, top_down_branches[i].part, NAN);
	}
	WORKLOAD_EACH(offset) {
		if (!isnan(workload_get(&spec->values, offset)) ||
		    !isnan(workload_get(&spec->factors, offset)))
			continue;
		workload_set(&spec->values, offset, workload_get(&inherited, offset));
		workload_set(&spec->factors, offset, workload_get(&from->factors, offset));
	}
}
