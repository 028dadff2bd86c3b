#include "verify/kind.h"

#include "base/text.h"

const char *const case_kind_names[CASE_KINDS] = {
	[CASE_ONE] = "one",
	[CASE_MAXIMUM] = "maximum",
	[CASE_PATTERN] = "pattern",
	[CASE_DECIMAL] = "decimal",
	[CASE_COMBINED] = "combined",
	[CASE_OVERLAP] = "overlap",
	[CASE_EVENT] = "event",
	[CASE_PARAMETER] = "parameter",
	[CASE_TOO_LARGE] = "too-large",
	[CASE_INSTANCES] = "instances",
	[CASE_CPUMASK] = "cpumask",
	[CASE_MODIFIER] = "modifier",
	[CASE_OVERRIDE] = "override",
	[CASE_FLAG] = "flag",
	[CASE_CONFIG] = "config",
};

bool case_kind_by_name(const char *name, enum case_kind *ret)
{
	for (enum case_kind kind = 0; kind < CASE_KINDS; kind++)
		if (strcaseeq(name, case_kind_names[kind])) {
			*ret = kind;
			return true;
		}
	return false;
}

static int refuse_kind(const char *option, const char *name, struct error *err)
{
	struct suggestion suggestion = { .word = name };

	for (enum case_kind kind = 0; kind < CASE_KINDS; kind++)
		suggestion_offer(&suggestion, case_kind_names[kind]);
	error_write(err, (struct where){ 0 }, "%s: unknown kind '%.40s'", option, name);
	if (error_suggest(err, &suggestion))
		return -EINVAL;
	error_append(err, "; give all, default");
	for (enum case_kind kind = 0; kind < CASE_KINDS; kind++)
		error_append(err, ", %s", case_kind_names[kind]);
	return -EINVAL;
}

static int read_kinds(const char *option, const struct strings *lists, uint64_t *ret,
		      struct error *err)
{
	*ret = 0;
	VEC_EACH(list, lists) {
		AUTO_FREE char *copy = xstrdup(*list);
		char *rest = copy;
		const char *name = text_next(&rest, "," SPACES);
		enum case_kind kind;

		if (!name)
			return refuse_kind(option, *list, err);
		for (; name; name = text_next(&rest, "," SPACES)) {
			if (strcaseeq(name, "all"))
				*ret |= ALL_KINDS;
			else if (strcaseeq(name, "default"))
				*ret |= DEFAULT_KINDS;
			else if (case_kind_by_name(name, &kind))
				*ret |= BIT(kind);
			else
				return refuse_kind(option, name, err);
		}
	}
	return 0;
}

int case_kinds_choose(const struct strings *wanted, const struct strings *skipped, uint64_t *ret,
		      struct error *err)
{
	uint64_t unwanted;
	int r = read_kinds("--kind", wanted, ret, err);

	if (r < 0)
		return r;
	r = read_kinds("--skip-kind", skipped, &unwanted, err);
	if (r < 0)
		return r;
	if (wanted->n == 0)
		*ret = DEFAULT_KINDS;
	/* A tool that knows no named events can't take one with more terms either. */
	if (unwanted & BIT(CASE_EVENT))
		unwanted |= BIT(CASE_PARAMETER) | BIT(CASE_OVERRIDE);
	*ret &= ~unwanted;
	if (*ret == 0)
		return error_set(err, -EINVAL, "--skip-kind leaves no kind of case to run");
	return 0;
}
