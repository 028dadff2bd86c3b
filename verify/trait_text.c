#include "verify/trait_text.h"

static const struct trait_text {
	const char *words;
	uint64_t implies; /* The traits that go without saying beside this one. */
} trait_texts[TRAITS] = {
	[TRAIT_FIELD] = { .words = "a format field" },
	[TRAIT_SPLIT] = { .words = "a field that is split into ranges",
			  .implies = BIT(TRAIT_VALUE) },
	[TRAIT_ONE_BIT] = { .words = "a field of one bit" },
	[TRAIT_HIGH_BITS] = { .words = "a field with bits above 31" },
	[TRAIT_WIDE] = { .words = "a field of more than 32 bits", .implies = BIT(TRAIT_HIGH_BITS) },
	[TRAIT_WHOLE_WIDTH] = { .words = "a field of 64 bits",
				.implies = BIT(TRAIT_HIGH_BITS) | BIT(TRAIT_WIDE) },
	[TRAIT_CONFIG1] = { .words = "a field in config1" },
	[TRAIT_CONFIG2] = { .words = "a field in config2" },
	[TRAIT_CONFIG3] = { .words = "a field in config3" },
	[TRAIT_CONFIG4] = { .words = "a field in config4" },
	[TRAIT_EVENT] = { .words = "a named event" },
	[TRAIT_PARAMETER] = { .words = "an event with a parameter ('=?')",
			      .implies = BIT(TRAIT_EVENT) | BIT(TRAIT_NAME_AND_TERMS) |
					 BIT(TRAIT_VALUE) },
	[TRAIT_BARE_NUMBER] = { .words = "an event's file that holds a bare number",
				.implies = BIT(TRAIT_EVENT) },
	[TRAIT_WORD_IN_FILE] = { .words = "an event's file with a config= term",
				 .implies = BIT(TRAIT_EVENT) },
	[TRAIT_FLAG_IN_FILE] = { .words = "an event's file with a term that has no value",
				 .implies = BIT(TRAIT_EVENT) | BIT(TRAIT_ONE_BIT) },
	[TRAIT_NO_NEWLINE] = { .words = "a file with no final newline",
			       .implies = BIT(TRAIT_EVENT) | BIT(TRAIT_VALUE) },
	[TRAIT_NUL_BYTES] = { .words = "a file that is padded with NUL bytes",
			      .implies = BIT(TRAIT_EVENT) },
	[TRAIT_MALFORMED] = { .words = "a malformed or unreadable file",
			      .implies = BIT(TRAIT_EVENT) },
	[TRAIT_NOTE] = { .words = "a file such as EVENT.scale" },
	[TRAIT_CAPITALS] = { .words = "a name with capitals" },
	[TRAIT_PUNCTUATION] = { .words = "a name with a character such as '-' or '.'" },
	[TRAIT_LONG_NAME] = { .words = "a long name" },
	[TRAIT_LOOKS_RAW] = { .words = "a name that looks like a raw event (rHEX)" },
	[TRAIT_VALUE] = { .words = "a value other than 1" },
	[TRAIT_DECIMAL] = { .words = "a decimal value above 9", .implies = BIT(TRAIT_VALUE) },
	[TRAIT_BIG_VALUE] = { .words = "a value of more than 32 bits",
			      .implies =
				      BIT(TRAIT_VALUE) | BIT(TRAIT_WIDE) | BIT(TRAIT_HIGH_BITS) },
	[TRAIT_TOP_BIT] = { .words = "a value of 2^63 or more",
			    .implies = BIT(TRAIT_VALUE) | BIT(TRAIT_WIDE) | BIT(TRAIT_HIGH_BITS) |
				       BIT(TRAIT_BIG_VALUE) | BIT(TRAIT_WHOLE_WIDTH) },
	[TRAIT_SEVERAL_TERMS] = { .words = "several terms" },
	[TRAIT_OVERLAP] = { .words = "two terms whose fields overlap",
			    .implies = BIT(TRAIT_SEVERAL_TERMS) | BIT(TRAIT_VALUE) },
	[TRAIT_OVERRIDE] = { .words = "a term that the named event sets too",
			     .implies = BIT(TRAIT_EVENT) | BIT(TRAIT_SEVERAL_TERMS) |
					BIT(TRAIT_NAME_AND_TERMS) | BIT(TRAIT_VALUE) },
	[TRAIT_NAME_AND_TERMS] = { .words = "terms after an event's name",
				   .implies = BIT(TRAIT_EVENT) | BIT(TRAIT_SEVERAL_TERMS) },
	[TRAIT_TYPED_WORD] = { .words = "a config= term" },
	[TRAIT_TYPED_FLAG] = { .words = "a term with no value", .implies = BIT(TRAIT_ONE_BIT) },
	[TRAIT_TOO_LARGE] = { .words = "a value that is too large for its field" },
	[TRAIT_LONG_STRING] = { .words = "a long event string" },
	[TRAIT_MODIFIER] = { .words = "a modifier", .implies = BIT(TRAIT_EVENT) },
	[TRAIT_INSTANCES] = { .words = "a name that stands for several PMUs",
			      .implies = BIT(TRAIT_EVENT) | BIT(TRAIT_NUMBERED_PMU) |
					 BIT(TRAIT_OTHER_PMU) },
	[TRAIT_NO_PREFIX] = { .words = "a name that stands for several PMUs, without their uncore_",
			      .implies = BIT(TRAIT_NUMBERED_PMU) | BIT(TRAIT_OTHER_PMU) },
	[TRAIT_CPUMASK] = { .words = "a PMU with a cpumask" },
	[TRAIT_SEVERAL_CPUS] = { .words = "several CPUs in cpumask",
				 .implies = BIT(TRAIT_CPUMASK) },
	[TRAIT_CPU_RANGE] = { .words = "a range of CPUs in cpumask",
			      .implies = BIT(TRAIT_CPUMASK) | BIT(TRAIT_SEVERAL_CPUS) },
	[TRAIT_NUMBERED_PMU] = { .words = "a PMU whose name ends in a number" },
	[TRAIT_LONG_PMU_NAME] = { .words = "a PMU with a long name" },
	[TRAIT_CORE_PMU] = { .words = "a core PMU" },
	[TRAIT_LARGE_TYPE] = { .words = "a type above 255" },
	[TRAIT_NESTED_PATH] = { .words = "a PMU that is not directly in /sys/devices" },
	[TRAIT_OTHER_PMU] = { .words = "another PMU on the machine" },
};

static void describe_set(uint64_t traits, const char *where, struct buf *out)
{
	uint64_t shown = traits;

	/* Nearly every case has a field, so it is news only when there is nothing else to say. */
	if (traits != BIT(TRAIT_FIELD))
		shown &= ~BIT(TRAIT_FIELD);
	for (enum trait trait = 0; trait < TRAITS; trait++)
		if (traits & BIT(trait))
			shown &= ~trait_texts[trait].implies;
	for (enum trait trait = 0; trait < TRAITS; trait++) {
		if (!(shown & BIT(trait)))
			continue;
		if (out->size)
			buf_puts(out, "; ");
		buf_printf(out, "%s%s", trait_texts[trait].words, where);
	}
}

void traits_describe(const struct traits *traits, struct buf *out)
{
	if (traits->own != BIT(TRAIT_FIELD) || !traits->nearby)
		describe_set(traits->own, "", out);
	describe_set(traits->nearby, " elsewhere in the PMU", out);
}
