/* Hands libFuzzer's inputs to the target that $FUZZ_TARGET names. */
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct fuzz_target *target;
	AUTO_FREE char *copy = xcalloc(size + 1, 1);

	for (const struct fuzz_target *each = fuzz_targets; !target && each->name; each++)
		if (streq(each->name, getenv("FUZZ_TARGET") ?: ""))
			target = each;
	REQUIRE(target);
	memcpy(copy, data, size);
	target->run(copy, size);
	return 0;
}
