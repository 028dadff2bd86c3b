/* The functions of libpmufs that load a machine, show its tree and encode its events. */
#include "base/text.h"
#include "emu/backing/count_file.h"
#include "emu/event/decode.h"
#include "emu/event/encode.h"
#include "emu/machine/load.h"
#include "fs/render/render.h"
#include "fs/serve/export_form.h"
#include "fs/serve/mount.h"
#include "fs/serve/unmount.h"
#include "lib/handle.h"

_Static_assert(sizeof(union attr) <= sizeof((struct pmufs_encoding){ 0 }.reserved),
	       "an attr must fit the public struct");

static struct strings list_of(const char *const *items, struct arena *arena)
{
	struct strings list = { 0 };

	while (items && *items)
		ARENA_PUSH(arena, &list, *items++);
	return list;
}

static int load(struct profile_request request, const struct pmufs_layers *layers,
		struct pmufs **ret, struct pmufs_error *error)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	struct error err;

	*ret = NULL;
	if (!request.name)
		return publish_error(error_set(&err, -EINVAL, "the profile is NULL"), &err, error);
	if (layers) {
		request.with = list_of(layers->with, &arena);
		request.set = list_of(layers->set, &arena);
		request.events = list_of(layers->events, &arena);
	}

	int r = machine_load(&request, &machine, &err);

	if (r == 0)
		r = tree_render(machine, &tree, &err);
	if (r < 0)
		return publish_error(r, &err, error);
	*ret = xcalloc(1, sizeof(**ret));
	VEC_EACH(warning, &machine->warnings)
		handle_add_warning(*ret, *warning);
	(*ret)->machine = TAKE(machine);
	(*ret)->tree = TAKE(tree);
	return 0;
}

int pmufs_load(const char *profile, const struct pmufs_layers *layers, struct pmufs **ret,
	       struct pmufs_error *error)
{
	return load((struct profile_request){ .name = profile }, layers, ret, error);
}

int pmufs_load_text(const char *text, const struct pmufs_layers *layers, struct pmufs **ret,
		    struct pmufs_error *error)
{
	return load((struct profile_request){ .name = text ? "<text>" : NULL, .text = text },
		    layers, ret, error);
}

const char *pmufs_warning(const struct pmufs *machine, size_t index)
{
	return index < machine->warnings.n ? machine->warnings.at[index] : NULL;
}

const char *pmufs_kernel(const struct pmufs *machine)
{
	return machine_kernel_name(machine->machine);
}

void pmufs_free(struct pmufs *machine)
{
	if (!machine)
		return;
	tree_release(&machine->tree);
	machine_release(&machine->machine);
	arena_free(&machine->arena);
	free(machine);
}

int pmufs_export(const struct pmufs *machine, const char *path, unsigned int flags,
		 struct pmufs_error *error)
{
	const unsigned int known =
		PMUFS_EXPORT_ROOT | PMUFS_EXPORT_PMUS_ONLY | PMUFS_EXPORT_NO_LINKS;
	const struct export_form form = { .with_root = flags & PMUFS_EXPORT_ROOT,
					  .pmus_only = flags & PMUFS_EXPORT_PMUS_ONLY,
					  .no_links = flags & PMUFS_EXPORT_NO_LINKS };
	struct error err;

	if (flags & ~known)
		return publish_error(error_set(&err, -EINVAL, "unknown flags %#x", flags), &err,
				     error);
	return publish_error(export_in_form(machine->tree, form, path, &err), &err, error);
}

int pmufs_mount(const struct pmufs *machine, const char *dir, struct pmufs_error *error)
{
	AUTO(meters_free) struct meters meters = { .machine = machine->machine };
	const struct mount_options options = { .read_count = meter_read, .data = &meters };
	struct error err;
	const int r = mount_start(machine->machine, machine->tree, dir, &options, &err);

	if (r == -EIO)
		error_append(&err, "; 'pmufs doctor' tells the fix");
	return publish_error(r, &err, error);
}

int pmufs_unmount(const char *dir, struct pmufs_error *error)
{
	struct error err;

	return publish_error(mount_stop(dir, &err), &err, error);
}

static void publish(const struct encoding *encoding, struct pmufs_encoding *ret)
{
	const struct config config = attr_config(&encoding->attr);

	memset(ret, 0, sizeof(*ret));
	ret->pmu = encoding->pmu ? encoding->pmu->name : NULL;
	memcpy(ret->config, config.words, sizeof(ret->config));
	memcpy(ret->reserved, &encoding->attr, sizeof(encoding->attr));
	/* An older kernel takes this size too, as long as the members that it lacks are zero. */
	ret->attr.size = ATTR_CONFIG4_OFFSET + sizeof(encoding->attr.config4);
}

uint64_t pmufs_encoding_config(const struct pmufs_encoding *encoding, unsigned int word)
{
	union attr attr;

	if (word >= CONFIG_WORDS)
		return 0;
	memcpy(&attr, encoding->reserved, sizeof(attr));
	return attr_config(&attr).words[word];
}

int pmufs_encode(const struct pmufs *machine, const char *event, struct pmufs_encoding *encodings,
		 size_t room, struct pmufs_error *error)
{
	AUTO_VEC struct encodings all = { 0 };
	struct error err;
	const int r = encode(&machine->machine->sources, event, &all, &err);

	if (r < 0)
		return publish_error(r, &err, error);
	for (size_t i = 0; i < MIN(all.n, room); i++)
		publish(&all.at[i], &encodings[i]);
	return (int)all.n;
}

int pmufs_decode(const struct pmufs *machine, uint32_t type, const uint64_t config[4], char **event,
		 char **name, struct pmufs_error *error)
{
	return pmufs_decode_words(machine, type, config, 4, event, name, error);
}

static int read_words(const uint64_t *words, size_t count, struct config *ret, struct error *err)
{
	for (size_t word = 0; word < count; word++) {
		if (word < CONFIG_WORDS)
			ret->words[word] = words[word];
		else if (words[word])
			return error_set(err, -E2BIG, "there is no config%zu; the last word is %s",
					 word, config_names[CONFIG_WORDS - 1]);
	}
	return 0;
}

int pmufs_decode_words(const struct pmufs *machine, uint32_t type, const uint64_t *words,
		       size_t count, char **event, char **name, struct pmufs_error *error)
{
	AUTO_DECODED struct decoded decoded = { 0 };
	struct config config = { 0 };
	struct error err;
	int r = read_words(words, count, &config, &err);

	if (r == 0)
		r = decode(&machine->machine->sources, type, &config, &decoded, &err);
	if (event)
		*event = r < 0 ? NULL : xstrdup(buf_text(&decoded.text));
	if (name)
		*name = r < 0 || !decoded.name.size ? NULL : xstrdup(decoded.name.data);
	return publish_error(r, &err, error);
}
