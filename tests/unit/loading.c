#include "tests/unit/loading.h"

#include "emu/machine/load.h"
#include "fs/render/render.h"

static struct machine *machine;
static struct tree *tree;
static struct error err;

static int try_load(const struct profile_request *request)
{
	machine_free(TAKE(machine));
	tree_release(&tree);
	tree = NULL;

	const int r = machine_load(request, &machine, &err);

	if (r < 0)
		return r;
	return tree_render(machine, &tree, &err);
}

struct machine *load_request(const struct profile_request *request)
{
	if (try_load(request) < 0)
		fail_msg("%s", err.text);
	return machine;
}

struct machine *load(const char *text)
{
	return load_request(&(struct profile_request){ .name = "p", .text = text });
}

const char *refusal(const char *text)
{
	if (try_load(&(struct profile_request){ .name = "p", .text = text }) == 0)
		fail_msg("accepted: %s", text);
	return err.text;
}

const struct tree_node *node_at(const char *path)
{
	return tree_find(tree_child(tree->root, "sys"), path);
}

const char *content_of(const char *path)
{
	const struct tree_node *node = node_at(path);

	if (!node)
		fail_msg("no %s", path);
	return node ? node->data : "";
}

void assert_has_at(const char *text, const char *part, const char *file, int line)
{
	if (!strstr(text, part))
		fail_msg("%s:%d: \"%s\" lacks \"%s\"", file, line, text, part);
}
