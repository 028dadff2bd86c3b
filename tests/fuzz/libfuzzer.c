/* Hands libFuzzer's inputs to the target that $FUZZ_TARGET names. */
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum {
	MOST_GROWTH = 64,
	RARE_ONE_IN = 32,
	MOST_TRIES = 32,
};

static const struct fuzz_target *chosen_target(void)
{
	static const struct fuzz_target *target;
	const char *name = getenv("FUZZ_TARGET");

	if (target)
		return target;
	REQUIRE(name);
	for (target = fuzz_targets; target->name; target++)
		if (streq(target->name, name))
			return target;
	fuzz_fail(__FILE__, __LINE__, "FUZZ_TARGET names no target");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *copy = xcalloc(size + 1, 1);

	memcpy(copy, data, size);
	chosen_target()->run(copy, size);
	return 0;
}

/* The line that holds the byte at @offset, with its newline. */
static const char *find_line(const char *text, size_t size, size_t offset, size_t *length)
{
	const char *before = memrchr(text, '\n', offset);
	const char *start = before ? before + 1 : text;
	const char *newline = memchr(start, '\n', size - (size_t)(start - text));

	*length = (size_t)((newline ? newline + 1 : text + size) - start);
	return start;
}

/* A text with a NUL is refused before any reader sees it. */
static void add_mutated(const char *line, size_t length, struct buf *out)
{
	AUTO_FREE uint8_t *bytes = xcalloc(length + MOST_GROWTH, 1);

	memcpy(bytes, line, length);
	length = LLVMFuzzerMutate(bytes, length, length + MOST_GROWTH);
	for (size_t i = 0; i < length; i++)
		buf_putc(out, bytes[i] ? (char)bytes[i] : '0');
}

/*
 * Numbers decide the topology, so they get values at the limits more often than by chance. A
 * machine with thousands of CPUs takes as long as a hundred others, so those numbers are rare.
 */
static const char *choose_number(unsigned int *seed)
{
	static const char *const usual[] = { "0", "1",  "2",          "3",
					     "7", "17", "4294967296", "9223372036854775807" };
	static const char *const rare[] = { "64", "255", "1024", "8191", "8192" };

	if (rand_r(seed) % RARE_ONE_IN == 0)
		return rare[(size_t)rand_r(seed) % ARRAY_SIZE(rare)];
	return usual[(size_t)rand_r(seed) % ARRAY_SIZE(usual)];
}

static void add_with_other_number(const char *line, size_t length, unsigned int *seed,
				  struct buf *out)
{
	AUTO_FREE char *copy = xstrndup(line, length);
	const char *from = copy + (size_t)rand_r(seed) % (strlen(copy) + 1);
	const char *digits = from + strcspn(from, DIGITS);

	buf_add(out, copy, (size_t)(digits - copy));
	buf_puts(out, choose_number(seed));
	buf_puts(out, digits + strspn(digits, DIGITS));
}

/* Drops, repeats or changes one line, so that most of the text still means something. */
static void mutate_a_line(const char *text, size_t size, unsigned int seed, struct buf *out)
{
	size_t length;
	size_t other_length;
	const char *line = find_line(text, size, (size_t)rand_r(&seed) % size, &length);
	const char *other = find_line(text, size, (size_t)rand_r(&seed) % size, &other_length);
	const int choice = rand_r(&seed) % 8;

	buf_add(out, text, (size_t)(line - text));
	if (choice == 1) {
		buf_add(out, other, other_length);
		buf_add(out, line, length);
	} else if (choice == 2 || choice == 3) {
		add_with_other_number(line, length, &seed, out);
	} else if (choice != 0) {
		add_mutated(line, length, out);
	}
	buf_add(out, line + length, size - (size_t)(line + length - text));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	const struct fuzz_target *target = chosen_target();
	AUTO_BUF struct buf text = { 0 };

	if (!target->is_worth_running || !size)
		return LLVMFuzzerMutate(data, size, max_size);
	for (int i = 0; i < MOST_TRIES; i++) {
		buf_cut(&text, 0);
		mutate_a_line((const char *)data, size, (unsigned int)rand_r(&seed), &text);
		if (target->is_worth_running(buf_text(&text), text.size))
			break;
	}
	size = MIN(text.size, max_size);
	memcpy(data, buf_text(&text), size);
	return size;
}
