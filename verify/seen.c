#include "verify/seen.h"

#include "base/text.h"

void seen_clear(struct seen *seen)
{
	seen->attr_count = 0;
	seen->open_count = 0;
	seen->has_hidden_attr = false;
	seen->saw_host_files = false;
}

void seen_copy(struct seen *to, const struct seen *from)
{
	to->attr_count = from->attr_count;
	to->open_count = from->open_count;
	to->has_hidden_attr = from->has_hidden_attr;
	to->saw_host_files = from->saw_host_files;
	memcpy(to->attrs, from->attrs, to->attr_count * sizeof(*to->attrs));
	memcpy(to->opens, from->opens, to->open_count * sizeof(*to->opens));
}

/* Its index, or the number of attrs if it is not among them. */
static size_t find_attr(const struct seen *seen, const struct seen_attr *attr)
{
	for (size_t i = 0; i < seen->attr_count; i++)
		if (seen->attrs[i].type == attr->type &&
		    config_equal(&seen->attrs[i].config, &attr->config))
			return i;
	return seen->attr_count;
}

void seen_add(struct seen *seen, const struct seen_attr *attr, struct seen_open open)
{
	const size_t index = MIN(find_attr(seen, attr), MOST_SEEN_ATTRS - 1);

	seen->attrs[index] = *attr;
	seen->attr_count = MAX(seen->attr_count, index + 1);
	open.attr = (uint32_t)index;
	seen->open_count = MIN(seen->open_count + 1, MOST_SEEN_OPENS);
	seen->opens[seen->open_count - 1] = open;
}

struct printed_line {
	struct seen_attr attr;
	struct modifier_bits modifier_bits;
	struct cpuset cpus;
	bool has_type;
	bool has_config;
};

static void read_printed_word(const char *key, const char *value, struct printed_line *line)
{
	const int word = config_word(key);
	struct error ignored;
	uint64_t number;

	if (streq(key, "cpus") && cpuset_parse(value, &line->cpus, &ignored) < 0)
		line->cpus = (struct cpuset){ 0 };
	if (!parse_u64(value, &number))
		return;
	if (word >= 0) {
		line->attr.config.words[word] = number;
		line->has_config = true;
	} else if (streq(key, "type")) {
		line->attr.type = number;
		line->has_type = true;
	} else if (streq(key, "exclude_user")) {
		line->modifier_bits.exclude_user = number != 0;
	} else if (streq(key, "exclude_kernel")) {
		line->modifier_bits.exclude_kernel = number != 0;
	} else if (streq(key, "precise_ip")) {
		line->modifier_bits.precise_ip = (uint8_t)MIN(number, UINT8_MAX);
	}
}

/* "[PMU] type=4 config=0x3c [config1=...] [exclude_user=1] [cpus=0,8]" */
static void add_printed_line(struct seen *seen, char *text)
{
	struct printed_line line = { 0 };

	for (char *value; (value = text_next(&text, SPACES));) {
		const char *key = strsep(&value, "=");

		if (value)
			read_printed_word(key, value, &line);
	}
	if (!line.has_type || !line.has_config)
		return;

	struct seen_open open = { .cpu = -1, .modifier_bits = line.modifier_bits };

	if (cpuset_count(&line.cpus) == 0)
		seen_add(seen, &line.attr, open);
	CPUSET_EACH(cpu, &line.cpus) {
		open.cpu = cpu;
		/* Each stands for a descriptor of its own. */
		open.result = (int)seen->open_count + 1;
		seen_add(seen, &line.attr, open);
	}
}

void seen_add_printed(struct seen *seen, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);

	for (char *rest = copy, *line; (line = text_next(&rest, "\n"));)
		add_printed_line(seen, line);
}

bool seen_attr_is(const struct seen_attr *attr, const struct answer *answer)
{
	return attr->type == answer->type && config_equal(&attr->config, &answer->config);
}

bool seen_has(const struct seen *seen, const struct answer *answer)
{
	const struct seen_attr attr = { .type = answer->type, .config = answer->config };

	return find_attr(seen, &attr) < seen->attr_count;
}

void seen_mark_probes(struct seen *seen, const struct test_case *control, const struct seen *others)
{
	if (!seen_has(others, &control->answer))
		return;
	for (size_t i = 0; i < seen->attr_count; i++) {
		struct seen_attr *attr = &seen->attrs[i];

		if (!config_equal(&attr->config, &control->answer.config) &&
		    find_attr(others, attr) < others->attr_count)
			attr->is_probe = true;
	}
}
