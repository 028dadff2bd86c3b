#include <ctype.h>

#include "base/text.h"
#include "cli/show.h"

bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

void add_one_line(struct buf *out, const char *text)
{
	AUTO_BUF struct buf safe = { 0 };

	text_make_safe(&safe, text);
	for (size_t i = 0; i < safe.size; i++)
		if (safe.data[i] == '\n')
			buf_puts(out, "\\n");
		else if (safe.data[i] == '\t')
			buf_puts(out, "\\t");
		else
			buf_putc(out, safe.data[i]);
}

/* Whether each name is the first's @stem bytes and a plain number; those go to @numbers. */
static bool are_numbered(const struct strings *names, size_t stem, struct cpuset *numbers)
{
	VEC_EACH(name, names) {
		uint64_t number;

		if (strncmp(*name, names->at[0], stem) != 0 ||
		    !parse_digits(*name + stem, 10, &number) || number >= MAX_CPUS ||
		    ((*name)[stem] == '0' && (*name)[stem + 1]))
			return false;
		cpuset_add(numbers, (int)number);
	}
	return true;
}

void add_names(struct buf *out, const struct strings *names)
{
	struct cpuset numbers = { 0 };
	size_t stem = strlen(names->at[0]);

	while (stem && isdigit((unsigned char)names->at[0][stem - 1]))
		stem--;
	if (names->n > 1 && are_numbered(names, stem, &numbers)) {
		AUTO_FREE char *start = xstrndup(names->at[0], stem);

		add_one_line(out, start);
		buf_putc(out, '[');
		cpuset_print_list(&numbers, out);
		buf_putc(out, ']');
		return;
	}
	for (size_t i = 0; i < names->n; i++) {
		buf_puts(out, i ? ", " : "");
		add_one_line(out, names->at[i]);
	}
}

void json_set_cpus(struct json_object *object, const char *key, const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 };

	if (cpus)
		cpuset_print_list(cpus, &list);
	json_set_text(object, key, cpus ? buf_text(&list) : NULL);
}
