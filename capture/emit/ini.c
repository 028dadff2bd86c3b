#include "capture/emit/ini.h"

static bool is_plain(const char *text, size_t size, const char *refused)
{
	for (size_t i = 0; i < size; i++)
		if (text[i] < ' ' || text[i] > '~' || strchr(refused, text[i]))
			return false;
	return true;
}

bool ini_is_word(const char *text)
{
	return *text && is_plain(text, strlen(text), " \"#;=[]{}\\!@") && !endswith(text, ":");
}

void ini_put_name(struct buf *out, const char *name)
{
	if (ini_is_word(name))
		buf_puts(out, name);
	else
		text_quote(out, name, strlen(name));
}

void ini_put_literal(struct buf *out, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '{')
			buf_putc(out, '{');
		buf_putc(out, text[i]);
	}
}

void ini_put_bytes(struct buf *out, const char *data, size_t size)
{
	if (size == 1 && *data == '\n')
		return;
	if (size > 1 && data[size - 1] == '\n' && is_plain(data, size - 1, "\"#;") &&
	    !strchr(" !", data[0]) && data[size - 2] != ' ') {
		buf_putc(out, ' ');
		buf_add(out, data, size - 1);
		return;
	}
	buf_puts(out, " !exact ");
	text_quote(out, data, size);
}

void ini_put_key(struct buf *out, const char *prefix, const char *path)
{
	AUTO_FREE char *key = xasprintf("%s%s", prefix, path);

	ini_put_name(out, key);
	buf_puts(out, " =");
}

void ini_put_node(struct buf *out, const char *prefix, const char *path,
		  const struct tree_node *node, int mode)
{
	ini_put_key(out, prefix, path);
	if (mode != USUAL_MODE)
		buf_printf(out, " !mode %04o", (unsigned int)mode);
	if (node->kind == TREE_DIRECTORY) {
		buf_puts(out, " !folder");
	} else if (node->kind == TREE_LINK) {
		buf_puts(out, " !link ");
		ini_put_name(out, node->data);
	} else if (node->error) {
		const char *name = errno_name(node->error);

		buf_printf(out, " !error %s",
			   errno_by_name(name) && node->error != KERNEL_ENOTSUPP ? name : "EIO");
	} else {
		ini_put_bytes(out, node->data, node->size);
	}
	buf_putc(out, '\n');
}

void ini_put_cpus(struct buf *out, const char *key, const struct cpuset *cpus)
{
	buf_printf(out, "%s = ", key);
	cpuset_print_list(cpus, out);
	buf_putc(out, '\n');
}

void ini_put_differing_keys(struct buf *out, const struct key *keys, const void *base,
			    const void *own)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct key_values values = { .arena = &arena };

	keys_override(keys, base, own, &values);
	VEC_EACH(value, &values) {
		ini_put_key(out, "", value->key);
		if (*value->text)
			buf_printf(out, " %s", value->text);
		buf_putc(out, '\n');
	}
}

const char *ini_word_of(const struct tree_node *file, struct arena *arena)
{
	if (!file || file->kind != TREE_FILE || file->size < 2 ||
	    strlen(file->data) != file->size || file->data[file->size - 1] != '\n')
		return NULL;

	const char *word = arena_copy(arena, file->data, file->size - 1);

	return ini_is_word(word) ? word : NULL;
}
