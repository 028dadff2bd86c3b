#include "emu/machine/settings.h"

#include "base/text.h"
#include "emu/profile/value.h"

enum {
	DEFAULT_PARANOID = 2,
	/* A profile that names no kernel has always had config3, which Linux 6.1 lacks. */
	DEFAULT_ATTR_SIZE = 136,
	MAX_IDENTIFIER_LENGTH = 128,
};

void settings_set_defaults(struct machine *machine)
{
	machine->description = "";
	machine->source = "";
	machine->cpuid = "";
	machine->libpfm = "";
	machine->kernel = LINUX_DEFAULT;
	machine->attr_size = DEFAULT_ATTR_SIZE;
	machine->layout = LAYOUT_STANDARD;
	machine->paranoid = DEFAULT_PARANOID;
}

static int read_identifier(const struct key *key, const struct entry *entry,
			   const struct key_reader *reader)
{
	const size_t length = strspn(entry->value, LETTERS DIGITS "_-.,");

	if (entry->value[length] || length > MAX_IDENTIFIER_LENGTH)
		return entry_error(
			reader->err, entry,
			"write at most %d letters, digits and '_-.,', with no quotes or spaces",
			MAX_IDENTIFIER_LENGTH);
	return key_type_text.read(key, entry, reader);
}

static void write_identifier(const struct key *key, const void *object, struct key_values *out)
{
	key_type_text.write(key, object, out);
}

const struct key_type key_type_identifier = { .read = read_identifier, .write = write_identifier };

static int read_kernel(const struct key *key, const struct entry *entry,
		       const struct key_reader *reader)
{
	struct machine *machine = reader->object;
	int named;

	(void)key;
	if (kernel_version_parse(entry->value, &named, reader->err) < 0)
		return entry_error(reader->err, entry, "%s", reader->err->text);

	const struct kernel_version *nearest = kernel_version_nearest(named);

	machine->kernel = nearest->number;
	machine->attr_size = nearest->attr_size;
	if (nearest->number == named)
		return 0;

	const char *note = arena_printf(
		reader->arena, "pmufs has no rules for Linux %s, so the machine follows %s, the %s",
		entry->value, nearest->name,
		nearest->number < named ? "nearest earlier version" : "oldest that it knows");

	ARENA_PUSH(reader->arena, &machine->warnings, note);
	return 0;
}

static void write_kernel(const struct key *key, const void *object, struct key_values *out)
{
	key_value_add(out, key->name, "%s", machine_kernel_name(object));
}

const struct key_type key_type_kernel = { .read = read_kernel, .write = write_kernel };

void settings_set_release(struct machine *machine, const char *version)
{
	const char *name = machine_kernel_name(machine);
	const char *suffix = startswith(version, name);

	/*
	 * A whole release of the version that the machine follows, such as "6.12.43-amd64", is
	 * shown as it was typed. Programs that parse a release expect three numbers.
	 */
	if (suffix && suffix[0] == '.' && strspn(suffix + 1, DIGITS))
		machine->release = arena_strdup(&machine->arena, version);
	else
		machine->release = arena_printf(&machine->arena, "%s.0", name);
}
