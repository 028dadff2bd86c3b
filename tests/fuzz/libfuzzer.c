/* Hands libFuzzer's inputs to the target that $FUZZ_TARGET names. */
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

static const struct fuzz_target *chosen_target(void)
{
	const char *name = getenv("FUZZ_TARGET");

	REQUIRE(name);
	for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
		if (streq(target->name, name))
			return target;
	fuzz_fail(__FILE__, __LINE__, "FUZZ_TARGET names no target");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct fuzz_target *target;
	AUTO_FREE char *copy = xcalloc(size + 1, 1);

	if (!target)
		target = chosen_target();
	memcpy(copy, data, size);
	target->run(copy, size);
	return 0;
}
