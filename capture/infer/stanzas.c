#include "capture/infer/stanzas.h"

struct cpu_stanzas stanzas_parse(const struct dump *dump)
{
	AUTO_FREE char *copy = xstrdup(dump_cpuinfo(dump));
	struct cpu_stanzas stanzas = { 0 };
	struct cpu_stanza *last = NULL;
	char *rest = copy;

	for (char *value; (value = text_next(&rest, "\n"));) {
		const char *key = text_trim(strsep(&value, ":"));
		uint64_t number;

		if (!value || !parse_u64(text_trim(value), &number) || number >= MAX_CPUS)
			continue;
		if (streq(key, "processor") || streq(key, "cpu number"))
			last = VEC_PUSH(&stanzas, (struct cpu_stanza){ .cpu = (int)number,
								       .socket_id = -1,
								       .core_id = -1,
								       .siblings = -1,
								       .cores = -1,
								       .part = -1 });
		else if (last && streq(key, "physical id"))
			last->socket_id = (int)number;
		else if (last && streq(key, "core id"))
			last->core_id = (int)number;
		else if (last && streq(key, "siblings"))
			last->siblings = (int)number;
		else if (last && streq(key, "cpu cores"))
			last->cores = (int)number;
		else if (last && streq(key, "CPU part"))
			last->part = (int)number;
	}
	return stanzas;
}
