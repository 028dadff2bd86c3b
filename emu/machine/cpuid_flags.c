#include "emu/machine/cpuid_flags.h"

#include "base/text.h"

enum {
	WORD_BITS = 32
};

/* What every x86-64 has, and its programs take for granted. */
#define BASELINE "fpu tsc cx8 cmov clflush mmx fxsr sse sse2 syscall lm"
#define ALL_BITS UINT32_MAX

/*
 * A register of feature bits. A bit either offers an instruction, and then the host must have it
 * too, or only describes the CPU. One that is not known to describe is taken for an instruction.
 */
struct feature_word {
	uint32_t leaf;
	uint32_t subleaf;
	enum cpuid_register which;
	uint32_t unnamed_descriptions;
	const char *instructions[WORD_BITS];
	const char *descriptions[WORD_BITS];
};

/* clang-format off */

static const struct feature_word words[] = {
	{ .leaf = LEAF_SIGNATURE, .which = EDX,
	  .instructions = {
		[0] = "fpu", [4] = "tsc", [8] = "cx8", [11] = "sep", [15] = "cmov", [19] = "clflush",
		[23] = "mmx", [24] = "fxsr", [25] = "sse", [26] = "sse2" },
	  .descriptions = {
		[1] = "vme", [2] = "de", [3] = "pse", [5] = "msr", [6] = "pae", [7] = "mce",
		[9] = "apic", [12] = "mtrr", [13] = "pge", [14] = "mca", [16] = "pat", [17] = "pse36",
		[18] = "pn", [21] = "dts", [22] = "acpi", [27] = "ss", [28] = "ht", [29] = "tm",
		[31] = "pbe" } },
	{ .leaf = LEAF_EXTENDED_SIGNATURE, .which = EDX,
	  .unnamed_descriptions = 0x0003f2ee, /* AMD's copies of those in the word above. */
	  .instructions = {
		[11] = "syscall", [22] = "mmxext", [27] = "rdtscp", [29] = "lm", [30] = "3dnowext",
		[31] = "3dnow" },
	  .descriptions = { [19] = "mp", [20] = "nx", [25] = "fxsr_opt", [26] = "pdpe1gb" } },
	{ .leaf = LEAF_SIGNATURE, .which = ECX,
	  .instructions = {
		[0] = "pni", [1] = "pclmulqdq", [3] = "monitor", [5] = "vmx", [6] = "smx",
		[9] = "ssse3", [12] = "fma", [13] = "cx16", [19] = "sse4_1", [20] = "sse4_2",
		[22] = "movbe", [23] = "popcnt", [25] = "aes", [26] = "xsave", [28] = "avx",
		[29] = "f16c", [30] = "rdrand" },
	  .descriptions = {
		[2] = "dtes64", [4] = "ds_cpl", [7] = "est", [8] = "tm2", [10] = "cid", [11] = "sdbg",
		[14] = "xtpr", [15] = "pdcm", [17] = "pcid", [18] = "dca", [21] = "x2apic",
		[24] = "tsc_deadline_timer", [31] = "hypervisor" } },
	{ .leaf = LEAF_EXTENDED_SIGNATURE, .which = ECX,
	  .unnamed_descriptions = 0x40000000,
	  .instructions = {
		[0] = "lahf_lm", [2] = "svm", [5] = "abm", [6] = "sse4a", [7] = "misalignsse",
		[8] = "3dnowprefetch", [11] = "xop", [12] = "skinit", [15] = "lwp", [16] = "fma4",
		[21] = "tbm", [29] = "mwaitx" },
	  .descriptions = {
		[1] = "cmp_legacy", [3] = "extapic", [4] = "cr8_legacy", [9] = "osvw", [10] = "ibs",
		[13] = "wdt", [17] = "tce", [19] = "nodeid_msr", [22] = "topoext",
		[23] = "perfctr_core", [24] = "perfctr_nb", [26] = "bpext", [27] = "ptsc",
		[28] = "perfctr_llc" } },
	{ .leaf = LEAF_THERMAL, .which = ECX, .unnamed_descriptions = ALL_BITS,
	  .descriptions = { [0] = "aperfmperf", [3] = "epb" } },
	{ .leaf = LEAF_POWER, .which = EDX, .unnamed_descriptions = ALL_BITS,
	  .descriptions = {
		[7] = "hw_pstate", [8] = "nonstop_tsc", [9] = "cpb", [11] = "proc_feedback",
		[12] = "acc_power", [14] = "rapl" } },
	{ .leaf = LEAF_AMD_PERFMON, .which = EAX, .unnamed_descriptions = ALL_BITS,
	  .descriptions = { [0] = "perfmon_v2", [1] = "amd_lbr_v2", [2] = "amd_lbr_pmc_freeze" } },
	{ .leaf = LEAF_FEATURES, .which = EBX,
	  .unnamed_descriptions = 0x00002040,
	  .instructions = {
		[0] = "fsgsbase", [2] = "sgx", [3] = "bmi1", [4] = "hle", [5] = "avx2", [8] = "bmi2",
		[9] = "erms", [10] = "invpcid", [11] = "rtm", [14] = "mpx", [16] = "avx512f",
		[17] = "avx512dq", [18] = "rdseed", [19] = "adx", [20] = "smap", [21] = "avx512ifma",
		[23] = "clflushopt", [24] = "clwb", [26] = "avx512pf", [27] = "avx512er",
		[28] = "avx512cd", [29] = "sha_ni", [30] = "avx512bw", [31] = "avx512vl" },
	  .descriptions = {
		[1] = "tsc_adjust", [7] = "smep", [12] = "cqm", [15] = "rdt_a", [25] = "intel_pt" } },
	{ .leaf = LEAF_FEATURES, .subleaf = 1, .which = EAX,
	  .unnamed_descriptions = 0x00000100, /* LEAF_PERFMON_EXTENSION is valid. */
	  .instructions = { [4] = "avx_vnni", [5] = "avx512_bf16", [17] = "fred" },
	  .descriptions = { [6] = "lass", [26] = "lam" } },
	{ .leaf = LEAF_SIZES, .which = EBX,
	  .unnamed_descriptions = 0x711ff040, /* Mostly the controls of speculation. */
	  .instructions = { [0] = "clzero", [2] = "xsaveerptr", [4] = "rdpru", [9] = "wbnoinvd" },
	  .descriptions = {
		[1] = "irperf", [23] = "amd_ppin", [25] = "virt_ssbd", [27] = "cppc", [31] = "brs" } },
	{ .leaf = LEAF_THERMAL, .which = EAX, .unnamed_descriptions = ALL_BITS,
	  .descriptions = {
		[0] = "dtherm", [1] = "ida", [2] = "arat", [4] = "pln", [6] = "pts", [7] = "hwp",
		[8] = "hwp_notify", [9] = "hwp_act_window", [10] = "hwp_epp", [11] = "hwp_pkg_req",
		[19] = "hfi" } },
	{ .leaf = LEAF_FEATURES, .which = ECX,
	  .instructions = {
		[1] = "avx512vbmi", [3] = "pku", [4] = "ospke", [5] = "waitpkg", [6] = "avx512_vbmi2",
		[8] = "gfni", [9] = "vaes", [10] = "vpclmulqdq", [11] = "avx512_vnni",
		[12] = "avx512_bitalg", [14] = "avx512_vpopcntdq", [22] = "rdpid", [25] = "cldemote",
		[27] = "movdiri", [28] = "movdir64b", [29] = "enqcmd", [30] = "sgx_lc" },
	  .descriptions = { [2] = "umip", [13] = "tme", [16] = "la57", [24] = "bus_lock_detect" } },
	{ .leaf = LEAF_FEATURES, .which = EDX,
	  .unnamed_descriptions = 0xcc00aa00, /* A hybrid CPU, and the controls of speculation. */
	  .instructions = {
		[2] = "avx512_4vnniw", [3] = "avx512_4fmaps", [4] = "fsrm",
		[8] = "avx512_vp2intersect", [14] = "serialize", [16] = "tsxldtrk", [18] = "pconfig",
		[20] = "ibt", [22] = "amx_bf16", [23] = "avx512_fp16", [24] = "amx_tile",
		[25] = "amx_int8" },
	  .descriptions = {
		[10] = "md_clear", [19] = "arch_lbr", [28] = "flush_l1d", [29] = "arch_capabilities" } },
	{ .leaf = LEAF_FEATURES, .subleaf = 1, .which = EBX, .descriptions = { [0] = "intel_ppin" } },
	{ .leaf = LEAF_FEATURES, .subleaf = 1, .which = ECX },
	{ .leaf = LEAF_FEATURES, .subleaf = 1, .which = EDX, .instructions = { [21] = "apx" } },
};

/* Other registers in which a few bits offer instructions. */
static const struct {
	uint32_t leaf;
	enum cpuid_register which;
	uint32_t instructions;
} stray_bits[] = {
	{ LEAF_TRACE, EBX, 0x00000010 },        /* PTWRITE */
	{ LEAF_AMD_FEATURES, EAX, 0x00b80c00 }, /* PREFETCHI, AVX512_BMM and fast strings */
	{ LEAF_CENTAUR_FEATURES, EDX, ALL_BITS },
};

/* clang-format on */

static const char *name_of(const struct feature_word *word, unsigned int bit)
{
	if (word->instructions[bit])
		return word->instructions[bit];
	return word->descriptions[bit];
}

static uint32_t description_bits(const struct feature_word *word)
{
	uint32_t mask = word->unnamed_descriptions;

	for (unsigned int bit = 0; bit < WORD_BITS; bit++)
		if (word->descriptions[bit])
			mask |= 1U << bit;
	return mask;
}

/* NULL if no bit has that name. */
static const struct feature_word *find_flag(const char *flag, uint32_t *mask)
{
	for (const struct feature_word *word = words; word < words + ARRAY_SIZE(words); word++) {
		for (unsigned int bit = 0; bit < WORD_BITS; bit++) {
			const char *name = name_of(word, bit);

			if (name && *name == *flag && streq(name, flag)) {
				*mask = 1U << bit;
				return word;
			}
		}
	}
	return NULL;
}

static uint32_t read_word(const struct cpuid_leaves *leaves, const struct feature_word *word)
{
	const struct cpuid_registers registers =
		cpuid_leaves_get(leaves, word->leaf, word->subleaf);

	return cpuid_get(&registers, word->which);
}

static void set_bits(struct cpuid_leaves *leaves, const struct feature_word *word, uint32_t mask,
		     struct arena *arena)
{
	struct cpuid_registers *registers =
		cpuid_leaves_open(leaves, word->leaf, word->subleaf, arena);

	cpuid_set(registers, word->which, cpuid_get(registers, word->which) | mask);
}

static void set_named_bits(struct cpuid_leaves *leaves, const char *flags, struct arena *arena)
{
	AUTO_FREE char *copy = xstrdup(flags);
	char *rest = copy;

	for (const char *flag; (flag = text_next(&rest, SPACES));) {
		uint32_t mask;
		const struct feature_word *word = find_flag(flag, &mask);

		if (word)
			set_bits(leaves, word, mask, arena);
	}
}

void cpuid_flags_set(struct cpuid_leaves *leaves, const char *flags, struct arena *arena)
{
	const uint32_t osxsave = 1U << 27;

	set_named_bits(leaves, BASELINE, arena);
	set_named_bits(leaves, flags, arena);

	/* Linux lists these features only once it has turned them on, which other bits tell. */
	if (cpuid_flags_has(leaves, "xsave"))
		cpuid_leaves_open(leaves, LEAF_SIGNATURE, 0, arena)->ecx |= osxsave;
	if (cpuid_flags_has(leaves, "pku"))
		set_named_bits(leaves, "ospke", arena);
}

void cpuid_flags_set_instructions(struct cpuid_leaves *leaves, struct arena *arena)
{
	for (const struct feature_word *word = words; word < words + ARRAY_SIZE(words); word++)
		if (word->unnamed_descriptions != ALL_BITS)
			set_bits(leaves, word, ~description_bits(word), arena);
}

bool cpuid_flags_has(const struct cpuid_leaves *leaves, const char *flag)
{
	uint32_t mask;
	const struct feature_word *word = find_flag(flag, &mask);

	return word && (read_word(leaves, word) & mask);
}

void cpuid_flags_print(const struct cpuid_leaves *leaves, struct buf *out)
{
	const char *separator = "";

	for (const struct feature_word *word = words; word < words + ARRAY_SIZE(words); word++) {
		const uint32_t value = read_word(leaves, word);

		for (unsigned int bit = 0; bit < WORD_BITS; bit++) {
			if (!name_of(word, bit) || !(value & 1U << bit))
				continue;
			buf_printf(out, "%s%s", separator, name_of(word, bit));
			separator = " ";
		}
	}
}

static void limit_register(enum cpuid_register which, uint32_t instructions,
			   const struct cpuid_registers *host, struct cpuid_registers *answer)
{
	const uint32_t missing = instructions & ~cpuid_get(host, which);

	cpuid_set(answer, which, cpuid_get(answer, which) & ~missing);
}

void cpuid_flags_limit(uint32_t leaf, uint32_t subleaf, const struct cpuid_registers *host,
		       struct cpuid_registers *answer)
{
	for (const struct feature_word *word = words; word < words + ARRAY_SIZE(words); word++)
		if (word->leaf == leaf && word->subleaf == subleaf)
			limit_register(word->which, ~description_bits(word), host, answer);
	for (size_t i = 0; i < ARRAY_SIZE(stray_bits); i++)
		if (stray_bits[i].leaf == leaf && subleaf == 0)
			limit_register(stray_bits[i].which, stray_bits[i].instructions, host,
				       answer);

	/* Later subleaves are where vendors will put the next instructions. */
	if (leaf == LEAF_FEATURES && subleaf > 1)
		for (enum cpuid_register which = EAX; which < CPUID_REGISTERS; which++)
			limit_register(which, ALL_BITS, host, answer);
}
