/* The targets for the text that capture reads. What it takes must become a profile that loads. */
#include "capture/capture.h"

#include "base/text.h"
#include "emu/machine/load.h"
#include "tests/fuzz/fuzz.h"

enum {
	/* Writing loads every driver, and costs far more than reading. */
	WRITE_ONE_IN = 128
};

static void capture_with(int (*reader)(struct dump *, const char *, size_t, struct error *),
			 const char *data, size_t size)
{
	AUTO_FREE char *bundled = fuzz_source_path("profiles");
	AUTO_FREE char *exact = memcpy(xcalloc(size, 1), data, size);
	AUTO_DUMP struct dump *dump = dump_new();
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_BUF struct buf text = { 0 };
	struct error err;

	if (reader(dump, exact, size, &err) <= 0)
		return;
	if (!fuzz_is_thorough && text_hash(data, size) % WRITE_ONE_IN != 0)
		return;
	if (capture_write(dump, NULL, bundled, &text, &err) < 0)
		return;

	const struct profile_request request = { .name = "output",
						 .text = text.data,
						 .bundled = bundled };

	if (machine_load(&request, &machine, &err) < 0)
		fuzz_fail(__FILE__, __LINE__, err.text);
}

void fuzz_paste(const char *data, size_t size)
{
	capture_with(capture_paste, data, size);
}

void fuzz_header(const char *data, size_t size)
{
	capture_with(capture_header, data, size);
}
