/*
 * The target for all that capture reads as text. Whatever it takes must become a profile that
 * loads. That costs a hundred times the reading, so $FUZZ_ONLY_READ leaves it out.
 */
#include "capture/capture.h"

#include <stdio.h>

#include "base/text.h"
#include "emu/machine/load.h"
#include "tests/fuzz/fuzz.h"

static struct {
	size_t inputs;
	size_t read;
	size_t written;
} counts;

/* A search whose inputs are mostly refused has tested little. */
__attribute__((destructor)) static void print_counts(void)
{
	if (counts.inputs)
		fprintf(stderr, "reached: of %zu inputs, %zu were read and %zu gave a profile\n",
			counts.inputs, counts.read, counts.written);
}

/* Refused inputs are quick, so libFuzzer would come to prefer them. */
bool fuzz_paste_is_worth_running(const char *data, size_t size)
{
	AUTO_DUMP struct dump *dump = dump_new();
	struct error ignored;

	return getenv("FUZZ_ONLY_READ") ||
	       capture_read_text(dump, "input", data, size, &ignored) == 0;
}

void fuzz_paste(const char *data, size_t size)
{
	AUTO_FREE char *bundled = fuzz_source_path("profiles");
	AUTO_DUMP struct dump *dump = dump_new();
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_BUF struct buf text = { 0 };
	const struct machine *base = NULL;
	struct error err;

	counts.inputs++;
	if (capture_read_text(dump, "input", data, size, &err) < 0)
		return;
	counts.read++;
	if (getenv("FUZZ_ONLY_READ"))
		return;
	if (text_hash(data, size) % 4 == 0)
		base = fuzz_machine();
	if (capture_write(dump, base, bundled, &text, &err) < 0)
		return;
	counts.written++;

	const struct profile_request request = { .name = "output",
						 .text = text.data,
						 .bundled = bundled };

	if (machine_load(&request, &machine, &err) < 0)
		fuzz_fail(__FILE__, __LINE__, err.text);
}
