/* The expected values are those of Intel's and AMD's manuals, and of real CPUs' dumps. */
#include "emu/machine/cpuid.h"

#include "emu/machine/architecture.h"
#include "tests/unit/loading.h"

#define INTEL "[machine]\ncpuid = GenuineIntel-6-55-4\n"
#define AMD "[machine]\ncpuid = AuthenticAMD-25-11-1\n"

static const struct cpuid_registers every_bit = { ~0U, ~0U, ~0U, ~0U };
static const struct cpuid_registers no_bit;

static struct cpuid_registers ask_on(const struct cpuid_registers *host,
				     const struct machine *machine, int cpu, uint32_t leaf,
				     uint32_t subleaf)
{
	struct cpuid_registers answer;

	cpuid_answer(machine, cpu, leaf, subleaf, host, &answer);
	return answer;
}

static struct cpuid_registers ask(const struct machine *machine, int cpu, uint32_t leaf,
				  uint32_t subleaf)
{
	return ask_on(&every_bit, machine, cpu, leaf, subleaf);
}

#define assert_registers(answer, a, b, c, d)                   \
	do {                                                   \
		const struct cpuid_registers given = (answer); \
		assert_int_equal(given.eax, a);                \
		assert_int_equal(given.ebx, b);                \
		assert_int_equal(given.ecx, c);                \
		assert_int_equal(given.edx, d);                \
	} while (0)

TEST(only_an_x86_has_cpuid)
{
	assert_true(machine_has_cpuid(load(INTEL)));
	assert_false(machine_has_cpuid(load("[machine]\ncpuid = 0x00000000410fd0c0\n")));
	assert_false(machine_has_cpuid(load("[machine]\ncpuid = 0x489-0x8000000000000007-0x1\n")));
	assert_false(machine_has_cpuid(load("[machine]\n")));
	assert_has(load("[cpuid]\nleaf.0x1a = eax=1\n")->warnings.at[0], "names no x86 CPU");
}

TEST(the_signature_splits_the_family_and_the_model)
{
	assert_int_equal(ask(load(INTEL), 0, 1, 0).eax, 0x50654);
	assert_int_equal(ask(load(AMD), 0, 1, 0).eax, 0xa10f11);
	assert_registers(ask(load(AMD), 0, 0, 0), 0x10, 0x68747541, 0x444d4163, 0x69746e65);
}

TEST(cpuinfo_names_the_cpu_where_no_key_does)
{
	const struct machine *machine =
		load("[cpuinfo]\neach = vendor_id\\t: GenuineIntel\neach = cpu family\\t: 6\n"
		     "each = model name\\t: 13th Gen Intel(R)\neach = model\\t\\t: 186\n"
		     "each = stepping\\t: 2\neach = cpuid level\\t: 32\n"
		     "each = address sizes\\t: 39 bits physical, 48 bits virtual\n");

	assert_int_equal(ask(machine, 0, 0, 0).eax, 0x20);
	assert_int_equal(ask(machine, 0, 1, 0).eax, 0xb06a2);
	assert_registers(ask(machine, 0, 0x80000002, 0), 0x68743331, 0x6e654720, 0x746e4920,
			 0x52286c65);
	assert_int_equal(ask(machine, 0, 0x80000008, 0).eax, 0x3027);
}

TEST(a_long_name_is_cut_and_keeps_its_nul)
{
	const struct machine *machine = load(
		INTEL "description = 0123456789012345678901234567890123456789012345678901234\n");

	assert_int_equal(ask(machine, 0, 0x80000004, 0).edx, 0x00363534);
}

TEST(ecx_is_ignored_where_a_leaf_has_no_subleaves)
{
	assert_int_equal(ask(load(INTEL), 0, 1, 0xdeadbeef).eax, 0x50654);
}

TEST(a_leaf_above_the_highest_is_empty)
{
	const struct machine *machine = load(INTEL "[cpuinfo]\neach = cpuid level : 22\n");

	assert_registers(ask(machine, 0, 0x1f, 0), 0, 0, 0, 0);
	assert_registers(ask(machine, 0, 0x40000000, 0), 0, 0, 0, 0);
	assert_registers(ask(machine, 0, 0x8000001d, 0), 0, 0, 0, 0);
}

TEST(an_instruction_needs_both_the_machine_and_the_host)
{
	const struct machine *machine =
		load(INTEL "[cpuinfo]\neach = flags : pni avx2 avx512f intel_pt xsave pdcm\n");
	const struct cpuid_registers avx2_and_sha = { .ebx = 1 << 5 | 1 << 29 };

	assert_int_equal(ask(machine, 0, 7, 0).ebx, 1 << 5 | 1 << 16 | 1 << 25);
	assert_int_equal(ask_on(&avx2_and_sha, machine, 0, 7, 0).ebx, 1 << 5 | 1 << 25);
	assert_int_equal(ask(machine, 0, 1, 0).ecx, 1 | 1 << 15 | 1 << 26 | 1 << 27);
	assert_int_equal(ask_on(&no_bit, machine, 0, 1, 0).ecx, 1 << 15);
}

TEST(a_machine_without_flags_has_the_instructions_of_the_host)
{
	const struct cpuid_registers avx2_and_trace = { .ebx = 1 << 5 | 1 << 25 };

	assert_int_equal(ask_on(&avx2_and_trace, load(INTEL), 0, 7, 0).ebx, 1 << 5);
	assert_true(ask(load(INTEL "[cpuinfo]\neach = flags : fpu lm\n"), 0, 7, 0).ebx & 1 << 5);
}

TEST(flags_that_were_cut_short_leave_an_x86_64)
{
	const struct machine *machine = load(INTEL "[cpuinfo]\neach = flags : pni ...\n");

	assert_true(ask(machine, 0, 1, 0).edx & 1 << 26);
	assert_true(ask(machine, 0, 0x80000001, 0).edx & 1 << 29);
}

TEST(not_even_a_given_leaf_offers_what_the_host_lacks)
{
	const struct machine *machine =
		load(AMD "[cpuid]\nleaf.7.1 = eax=0x00a00000 edx=0xffffffff\nleaf.7.5 = ebx=1\n"
			 "leaf.0x14 = ebx=0x1f\nleaf.0x80000021 = eax=0x00100004\n"
			 "leaf.0xc0000001 = edx=0xc\n");

	assert_registers(ask_on(&no_bit, machine, 0, 7, 1), 0, 0, 0, 0);
	assert_int_equal(ask_on(&no_bit, machine, 0, 7, 5).ebx, 0);
	assert_int_equal(ask_on(&no_bit, machine, 0, 0x14, 0).ebx, 0xf);
	assert_int_equal(ask_on(&no_bit, machine, 0, 0x80000021, 0).eax, 0x4);
	assert_int_equal(ask_on(&no_bit, machine, 0, 0xc0000001, 0).edx, 0);
}

TEST(the_layout_of_xsave_is_the_hosts)
{
	const struct cpuid_registers host = { 0x207, 0x988, 0x988, 0 };

	assert_registers(ask_on(&host, load(INTEL), 0, 0xd, 0), 0x207, 0x988, 0x988, 0);
	assert_has(refusal(INTEL "[cpuid]\nleaf.0xd.1 = eax=1\n"), "always the host's");
}

/* As on a Xeon Gold 6140, whose 18 cores take 6 bits. */
TEST(given_apic_ids_keep_their_gaps)
{
	const struct machine *machine =
		load(INTEL "sockets = 2\ncores = 2\nthreads = 2\n[cpuinfo]\neach = apicid : {id}\n"
			   "[cpus all]\ninfo.id = !list 0 2 64 66 1 3 65 67\n");

	assert_registers(ask(machine, 7, 0xb, 0), 1, 2, 0x100, 67);
	assert_registers(ask(machine, 7, 0xb, 1), 6, 4, 0x201, 67);
	assert_registers(ask(machine, 7, 0xb, 2), 0, 0, 2, 67);
	assert_int_equal(ask(machine, 7, 1, 0).ebx, 0x43400800);
}

TEST(apic_ids_that_contradict_the_topology_are_replaced)
{
	const struct machine *machine =
		load(INTEL "sockets = 2\ncores = 3\n[cpuinfo]\neach = apicid : {cpu}\n");

	assert_registers(ask(machine, 3, 0xb, 1), 2, 3, 0x201, 4);
}

/* As on an EPYC 7402, whose last-level caches have three cores each. */
TEST(a_cache_gets_ids_of_its_own)
{
	const struct machine *machine = load(
		AMD "cores = 6\n[cache l3]\nlevel = 3\nsize = 16M\nways = 16\nshared = 0-5/3\n");

	assert_int_equal(ask(machine, 2, 0x8000001e, 0).eax, 2);
	assert_int_equal(ask(machine, 3, 0x8000001e, 0).eax, 4);
	assert_registers(ask(machine, 3, 0x8000001d, 0), 0xc163, 0x3c0003f, 0x3fff, 0);
	assert_int_equal(ask(machine, 3, 0x8000001d, 1).eax, 0);
}

TEST(dies_are_a_level_of_the_newer_leaf_only)
{
	const struct machine *machine = load(INTEL "[topology]\ncore = 0-7/2\ndie = 0-7/4\n");

	assert_registers(ask(machine, 5, 0x1f, 1), 2, 4, 0x201, 5);
	assert_registers(ask(machine, 5, 0x1f, 2), 3, 8, 0x502, 5);
	assert_registers(ask(machine, 5, 0xb, 1), 3, 8, 0x201, 5);
}

TEST(a_hybrid_has_types_of_core_and_their_common_counters)
{
	const struct machine *machine =
		load(INTEL "[pmu cpu_core]\ncontext = core\ncpus = 0-1\ncounters = 8\nfixed = 4\n"
			   "[pmu cpu_atom]\ncontext = core\ncpus = 2-3\ncounters = 6\nfixed = 3\n");

	assert_int_equal(ask(machine, 1, 0x1a, 0).eax, 0x40000000);
	assert_int_equal(ask(machine, 2, 0x1a, 0).eax, 0x20000000);
	assert_true(ask_on(&no_bit, machine, 0, 7, 0).edx & 1 << 15);
	assert_registers(ask(machine, 0, 0xa, 0), 0x7300605, 0, 7, 0x8603);
	assert_registers(ask(load(INTEL), 0, 0xa, 0), 0, 0, 0, 0);
}

TEST(the_tsc_runs_at_the_base_frequency)
{
	const struct machine *machine = load(INTEL "[workload]\nbase_ghz = 2.1888\n");
	const struct cpuid_registers tsc = ask(machine, 0, 0x15, 0);

	assert_int_equal((uint64_t)tsc.ecx * tsc.ebx / tsc.eax, 2188800000);
	assert_int_equal(ask(machine, 0, 0x16, 0).eax, 2189);

	machine = load(INTEL
		       "[workload]\nbase_ghz = 2.1888\n[pmu intel_pt]\n./tsc_art_ratio = 114:2\n");
	assert_registers(ask(machine, 0, 0x15, 0), 2, 0x72, 0x249f000, 0);
}

TEST(given_bits_replace_only_themselves)
{
	const struct machine *machine =
		load(INTEL "[cpuid]\nLeaf.0x1 = EAX:0-3 = 7\nleaf.0x1c = eax=0x4000000b, ebx=7\n"
			   "[cpuid 2-3]\nleaf.0x1c = eax:31=1\n");

	assert_int_equal(ask(machine, 0, 1, 0).eax, 0x50657);
	assert_registers(ask(machine, 1, 0x1c, 0), 0x4000000b, 7, 0, 0);
	assert_registers(ask(machine, 2, 0x1c, 0), 0xc000000b, 7, 0, 0);
}

TEST(a_given_leaf_raises_the_highest)
{
	const struct machine *machine = load(AMD "[cpuid]\nleaf.0x80000028 = eax=1\n");

	assert_int_equal(ask(machine, 0, 0x80000000, 0).eax, 0x80000028);
	assert_registers(ask(machine, 3, 0x80000026, 3), 2, 4, 0x403, 3);
}

TEST(a_mistake_in_a_given_leaf_is_named)
{
	assert_has(refusal(INTEL "[cpuid]\nleaf.14 = eax=1\n"),
		   "p:4: leaf.14: write the leaf in hex");
	assert_has(refusal(INTEL "[cpuid]\nleaf.x = eax=1\n"), "leaf.LEAF.SUBLEAF");
	assert_has(refusal(INTEL "[cpuid]\nleaf.1.1 = eax=1\n"), "has no subleaves");
	assert_has(refusal(INTEL "[cpuid]\nleaf.1 = 1 2 3 4\n"), "'1' is no register");
	assert_has(refusal(INTEL "[cpuid]\nleaf.1 = eax\n"), "lacks its value");
	assert_has(refusal(INTEL "[cpuid]\nleaf.1 = eax=ff\n"), "decimal or 0x hex");
	assert_has(refusal(INTEL "[cpuid]\nleaf.1 = eax:8-32=1\n"), "within 0-31");
	assert_has(refusal(INTEL "[cpuid]\nleaf.1 = eax:0-3=16\n"), "4 bits: 0x10 does not fit");
	assert_has(refusal(INTEL "[cpuid big]\nleaf.1 = eax=1\n"), "[cpuid]");
	assert_has(refusal(INTEL "[cpuid]\nlaef.1 = eax=1\n"), "did you mean 'leaf.'");
}

/* perf's table for arm64 has Neoverse V1 as 0x00000000410fd400. */
TEST(each_perf_gets_an_id_in_its_own_form)
{
	const struct machine *machine = load("[machine]\ncpuid = 0x00000000411fd401\n");
	AUTO_FREE char *for_arm = machine_perf_cpuid(machine, ARCHITECTURE_ARM);
	AUTO_FREE char *for_x86 = machine_perf_cpuid(machine, ARCHITECTURE_X86);

	assert_string_equal(for_arm, "0x00000000410fd400");
	assert_string_equal(for_x86, "0x00000000411fd401-0-0-0");

	machine = load("[machine]\ncpuid = 0x00000000410fd030\n"
		       "[cpus 0-1]\nregs/identification/midr_el1 = 0x00000000410fd034\n"
		       "[cpus 2-3]\nregs/identification/midr_el1 = 0x00000000410fd082\n");
	assert_null(machine_perf_cpuid(machine, ARCHITECTURE_ARM));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_an_x86_has_cpuid),
		cmocka_unit_test(the_signature_splits_the_family_and_the_model),
		cmocka_unit_test(cpuinfo_names_the_cpu_where_no_key_does),
		cmocka_unit_test(a_long_name_is_cut_and_keeps_its_nul),
		cmocka_unit_test(ecx_is_ignored_where_a_leaf_has_no_subleaves),
		cmocka_unit_test(a_leaf_above_the_highest_is_empty),
		cmocka_unit_test(an_instruction_needs_both_the_machine_and_the_host),
		cmocka_unit_test(a_machine_without_flags_has_the_instructions_of_the_host),
		cmocka_unit_test(flags_that_were_cut_short_leave_an_x86_64),
		cmocka_unit_test(not_even_a_given_leaf_offers_what_the_host_lacks),
		cmocka_unit_test(the_layout_of_xsave_is_the_hosts),
		cmocka_unit_test(given_apic_ids_keep_their_gaps),
		cmocka_unit_test(apic_ids_that_contradict_the_topology_are_replaced),
		cmocka_unit_test(a_cache_gets_ids_of_its_own),
		cmocka_unit_test(dies_are_a_level_of_the_newer_leaf_only),
		cmocka_unit_test(a_hybrid_has_types_of_core_and_their_common_counters),
		cmocka_unit_test(the_tsc_runs_at_the_base_frequency),
		cmocka_unit_test(given_bits_replace_only_themselves),
		cmocka_unit_test(a_given_leaf_raises_the_highest),
		cmocka_unit_test(a_mistake_in_a_given_leaf_is_named),
		cmocka_unit_test(each_perf_gets_an_id_in_its_own_form),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
