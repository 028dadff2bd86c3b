/* Each driver rule, against the errno that Linux gives where a driver has that rule. */
#include "emu/kernel/open_check.h"
#include "tests/unit/loading.h"

#define CORE \
	"[pmu cpu]\ncontext = core\ntype = 4\nformat/event = config:0-7\nevents/cpu-cycles = event=0x3c\n"
#define BOX \
	"[machine]\nsockets = 2\n[pmu box]\ntype = 9\nformat/event = config:0-7\nevents/reads = event=4\n"

#define ON_TASK(...) \
	(&(struct open_request){ .task = 1, .cpu = ANY_CPU, .attr.perf = { __VA_ARGS__ } })
#define ON_CPU(number, ...) \
	(&(struct open_request){ .task = NO_TASK, .cpu = number, .attr.perf = { __VA_ARGS__ } })

static struct machine_state machine_state;
static struct verdict verdict;
static struct event_spec group[8];
static const struct event_spec *members[ARRAY_SIZE(group)];
static size_t group_size;

static void given(const char *profile)
{
	machine_state_free(&machine_state);
	machine_state = machine_state_at_boot(load(profile));
	group_size = 0;
}

static int opens(const struct open_request *request)
{
	verdict = (struct verdict){ 0 };

	const bool passed = check_open(&machine_state, request, &verdict);

	assert_int_equal(passed, !verdict.error);
	assert_int_equal(!verdict.error, !verdict.why[0]);
	return verdict.error;
}

/* Opens the next member of one group. */
static int joins(struct open_request *request)
{
	request->group = group_size ? GROUP_OF_LEADER : GROUP_NONE;
	request->members = members;
	request->member_count = group_size;
	if (opens(request))
		return verdict.error;
	group[group_size] = verdict.event;
	members[group_size] = &group[group_size];
	group_size++;
	return 0;
}

static void context_decides_who_may_count(void **state)
{
	(void)state;
	given(BOX CORE "[pmu soft]\ncontext = software\ntype = 10\n");
	assert_int_equal(opens(ON_TASK(.type = 9)), EINVAL);
	assert_string_equal(verdict.why, "box counts per CPU, not per task");
	assert_int_equal(opens(ON_CPU(0, .type = 9)), 0);
	assert_int_equal(joins(ON_CPU(0, .type = 4)), 0);
	assert_int_equal(joins(ON_CPU(0, .type = 10)), 0);
	assert_int_equal(joins(ON_CPU(0, .type = 9)), EINVAL);
}

static void other_cpu_moves_or_refuses(void **state)
{
	(void)state;
	given(BOX);
	assert_int_equal(opens(ON_CPU(6, .type = 9)), 0);
	assert_int_equal(verdict.event.cpu, 4);
	given(BOX "other_cpu = EINVAL\n");
	assert_int_equal(opens(ON_CPU(6, .type = 9)), EINVAL);
	assert_int_equal(opens(ON_CPU(4, .type = 9)), 0);
}

static void sampling_is_refused_or_required(void **state)
{
	(void)state;
	given(BOX);
	assert_int_equal(opens(ON_CPU(0, .type = 9, .sample_period = 100)), EINVAL);
	given(BOX "sampling = EOPNOTSUPP\n");
	assert_int_equal(opens(ON_CPU(0, .type = 9, .sample_period = 100)), EOPNOTSUPP);
	assert_int_equal(opens(ON_CPU(0, .type = 9, .sample_period = 100, .exclude_guest = 1)),
			 EINVAL);
	given(BOX "sampling = required\n");
	assert_int_equal(opens(ON_CPU(0, .type = 9)), EINVAL);
	assert_int_equal(opens(ON_CPU(0, .type = 9, .sample_period = 100)), 0);
}

static void exclude_refuses_only_its_bits(void **state)
{
	(void)state;
	given(CORE "exclude = EOPNOTSUPP:idle\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .exclude_idle = 1)), EOPNOTSUPP);
	assert_int_equal(opens(ON_TASK(.type = 4, .exclude_kernel = 1)), 0);
}

static void unlisted_refuses_other_configs(void **state)
{
	(void)state;
	given(BOX "unlisted = ENOENT\n");
	assert_int_equal(opens(ON_CPU(0, .type = 9, .config = 4)), 0);
	assert_int_equal(opens(ON_CPU(0, .type = 9, .config = 5)), ENOENT);
}

static void generic_maps_and_refuses(void **state)
{
	(void)state;
	given(CORE
	      "generic = instructions=0xc0, LLC-loads=0x1b7/0x11, node-stores=EINVAL, *=EOPNOTSUPP\n");
	assert_int_equal(opens(ON_TASK(.type = 0, .config = PERF_COUNT_HW_CPU_CYCLES)), 0);
	assert_int_equal(verdict.event.config.words[0], 0x3c);
	assert_int_equal(opens(ON_TASK(.type = 3, .config = PERF_COUNT_HW_CACHE_LL)), 0);
	assert_int_equal(verdict.event.config.words[1], 0x11);
	assert_int_equal(opens(ON_TASK(.type = 3, .config = PERF_COUNT_HW_CACHE_NODE | 1 << 8)),
			 EINVAL);
	assert_int_equal(opens(ON_TASK(.type = 0, .config = PERF_COUNT_HW_BUS_CYCLES)), EOPNOTSUPP);
	assert_int_equal(opens(ON_TASK(.type = 0, .config = 10)), EINVAL);
}

static void hybrid_events_find_their_pmu(void **state)
{
	(void)state;
	given(CORE "cpus = 0-1\n[pmu small]\nlike = cpu\ntype = 8\ncpus = 2-3\n"
		   "[pmu old]\nlike = cpu\ntype = 9\nextended_type = no\n");
	assert_int_equal(opens(ON_CPU(2, .type = 0)), 0);
	assert_string_equal(verdict.event.pmu->name, "small");
	assert_int_equal(opens(ON_CPU(2, .type = 4)), ENOENT);
	assert_int_equal(opens(ON_TASK(.type = 0, .config = UINT64_C(8) << 32)), 0);
	assert_string_equal(verdict.event.pmu->name, "small");
	assert_int_equal(opens(ON_CPU(0, .type = 0, .config = UINT64_C(8) << 32)), ENOENT);
	assert_int_equal(opens(ON_TASK(.type = 0, .config = UINT64_C(9) << 32)), ENOENT);
}

static void max_precise_follows_the_cap(void **state)
{
	(void)state;
	given(CORE "caps/max_precise = 2\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .precise_ip = 2)), 0);
	assert_int_equal(opens(ON_TASK(.type = 4, .precise_ip = 3)), EOPNOTSUPP);
	given(CORE "caps/max_precise = 0\nmax_precise = 3\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .precise_ip = 3)), 0);
}

static void a_group_must_fit_the_empty_pmu(void **state)
{
	(void)state;
	given(CORE
	      "counters = 2\nfixed = 1\ntaken = 2\nplace = event=0x3c: f0,any\nplace = event=1: 0\nplace = event=2: none\nplace = event=3: 5\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 3)), EINVAL);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 1)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 1)), EINVAL);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0x3c)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 9)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 9)), EINVAL);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 2)), 0);
}

static void group_check_says_who_is_counted(void **state)
{
	(void)state;
	given(CORE "counters = 1\n");
	assert_int_equal(joins(ON_TASK(.type = 4, .disabled = 1)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4)), EINVAL);
	given(CORE "counters = 1\ngroup_check = enabled\n");
	assert_int_equal(joins(ON_TASK(.type = 4, .disabled = 1)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4)), EINVAL);
	given(CORE "counters = 1\ngroup_check = none\n");
	assert_int_equal(joins(ON_TASK(.type = 4)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4)), 0);
}

static void the_first_reject_wins(void **state)
{
	(void)state;
	given(CORE
	      "reject = event=7, config1&0xf0: ENXIO no such register\nreject = event>6: EINVAL\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 7, .config1 = 0x10)), ENXIO);
	assert_string_equal(verdict.why, "cpu: no such register");
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 7, .config1 = 1)), EINVAL);
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 6)), 0);
}

static void needs_looks_at_the_group(void **state)
{
	(void)state;
	given(CORE "needs = event=0x80: leader 4 EINVAL\nneeds = event=0xcd: member 3 ENODATA\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 0x80)), EINVAL);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 4)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0x80)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xcd)), ENODATA);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 3)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xcd)), 0);
}

static void forward_reopens_elsewhere(void **state)
{
	(void)state;
	given(BOX CORE "caps/max_precise = 0\nforward = attr.precise_ip, event=0x3c: box 4\n");
	assert_int_equal(opens(ON_CPU(0, .type = 0, .precise_ip = 1)), 0);
	assert_string_equal(verdict.event.pmu->name, "box");
	assert_int_equal(verdict.event.config.words[0], 4);
}

static void paranoid_binds_only_the_unprivileged(void **state)
{
	struct open_request *request = ON_CPU(0, .type = 77);

	(void)state;
	given(CORE);
	assert_int_equal(opens(request), ENOENT);
	request->unprivileged = true;
	assert_int_equal(opens(request), EACCES);
	/* A bad type is reported before the CPU-wide event is refused. */
	request->attr.perf.exclude_kernel = 1;
	assert_int_equal(opens(request), ENOENT);
	request->attr.perf.type = 4;
	assert_int_equal(opens(request), EACCES);
	machine_state.paranoid = 0;
	assert_int_equal(opens(request), 0);
}

static void aux_data_in_samples_is_refused(void **state)
{
	(void)state;
	given(CORE);
	assert_int_equal(opens(ON_TASK(.sample_period = 9, .sample_type = PERF_SAMPLE_AUX,
				       .aux_sample_size = 4096)),
			 EINVAL);
}

static void a_group_shares_a_register_only_for_one_value(void **state)
{
	(void)state;
	given(CORE "register = event=0xb7: first,second config1\n");
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xb7, .config1 = 1)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xb7, .config1 = 2)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xb7, .config1 = 2)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xb7, .config1 = 3)), EINVAL);
	assert_has(verdict.why, "needs the register first of cpu");
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 0xb8, .config1 = 3)), 0);
}

static void a_register_without_a_value_serves_one_event(void **state)
{
	(void)state;
	given(CORE "register = event=1: only\nplace = attr.precise_ip: any force\n");
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 1)), 0);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 1)), EINVAL);
	assert_int_equal(joins(ON_TASK(.type = 4, .config = 1, .precise_ip = 1)), 0);
}

static void every_narrow_takes_counters_away(void **state)
{
	(void)state;
	given(CORE
	      "counters = 4\nplace = any: 0-2\nnarrow = event&1: 1-3\nnarrow = event&2: 0,3\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 1)), 0);
	assert_int_equal(verdict.event.placement.constraint.counters, 0x6);
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 3)), EINVAL);
}

static void ignored_bits_reach_no_rule(void **state)
{
	(void)state;
	given(CORE "ignore = any: 0x100\nreject = config&0x300: EIO\n");
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 0x13c)), 0);
	assert_int_equal(verdict.event.config.words[0], 0x3c);
	assert_int_equal(opens(ON_TASK(.type = 4, .config = 0x23c)), EIO);
}

/* What each of Linux 6.1, 6.12 and 7.3 says to one request, on a machine with CPU 3 offline. */
static void assert_errors(const struct open_request *request, int on_6_1, int on_6_12, int on_7_3)
{
	const char *const kernels[] = { "6.1", "6.12", "7.3" };
	const int expected[] = { on_6_1, on_6_12, on_7_3 };

	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		AUTO_FREE char *profile = xasprintf(
			CORE BOX "sampling = EOPNOTSUPP\n[machine]\noffline = 3\nkernel = %s\n",
			kernels[i]);

		given(profile);
		assert_int_equal(opens(request), expected[i]);
	}
}

static void each_kernel_knows_its_own_bits(void **state)
{
	struct open_request request = *ON_TASK(.type = 4);

	(void)state;
	request.attr.defer_callchain = 1;
	assert_errors(&request, EINVAL, EINVAL, 0);

	request = *ON_TASK(.type = 4);
	request.attr.aux_action = 1;
	assert_errors(&request, EINVAL, EOPNOTSUPP, EOPNOTSUPP);
	request.attr.aux_action = 8;
	assert_errors(&request, EINVAL, EINVAL, EINVAL);

	request = *ON_TASK(.type = 99, .sample_type = PERF_SAMPLE_BRANCH_STACK,
			   .branch_sample_type = 1 << 19);
	assert_errors(&request, EINVAL, ENOENT, ENOENT);
}

static void later_kernels_allow_and_bar_other_things(void **state)
{
	struct open_request *callchain =
		ON_TASK(.type = 4, .exclude_kernel = 1, .sample_type = PERF_SAMPLE_CALLCHAIN);

	(void)state;
	assert_errors(
		ON_TASK(.type = 4, .inherit = 1, .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID),
		EINVAL, 0, 0);
	assert_errors(ON_TASK(.type = 4, .inherit = 1, .sample_type = PERF_SAMPLE_READ), EINVAL,
		      EINVAL, EINVAL);
	callchain->unprivileged = true;
	assert_errors(callchain, 0, EACCES, EACCES);
}

static void the_order_of_checks_is_each_kernels_own(void **state)
{
	struct open_request *on_task = ON_CPU(0, .type = 9, .sample_period = 100);
	struct open_request *offline = ON_CPU(3, .type = 4);
	const struct event_spec leader = { .cpu = 0, .task = NO_TASK };
	const struct event_spec *const leaders[] = { &leader };

	(void)state;
	/* The box can neither sample nor count a task. */
	on_task->task = 1;
	assert_errors(on_task, EOPNOTSUPP, EINVAL, EINVAL);

	/* The CPU is offline, and is not the leader's. */
	offline->group = GROUP_OF_LEADER;
	offline->members = leaders;
	offline->member_count = 1;
	assert_errors(offline, EINVAL, ENODEV, ENODEV);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(context_decides_who_may_count),
		cmocka_unit_test(other_cpu_moves_or_refuses),
		cmocka_unit_test(sampling_is_refused_or_required),
		cmocka_unit_test(exclude_refuses_only_its_bits),
		cmocka_unit_test(unlisted_refuses_other_configs),
		cmocka_unit_test(generic_maps_and_refuses),
		cmocka_unit_test(hybrid_events_find_their_pmu),
		cmocka_unit_test(max_precise_follows_the_cap),
		cmocka_unit_test(a_group_must_fit_the_empty_pmu),
		cmocka_unit_test(group_check_says_who_is_counted),
		cmocka_unit_test(the_first_reject_wins),
		cmocka_unit_test(needs_looks_at_the_group),
		cmocka_unit_test(forward_reopens_elsewhere),
		cmocka_unit_test(paranoid_binds_only_the_unprivileged),
		cmocka_unit_test(aux_data_in_samples_is_refused),
		cmocka_unit_test(a_group_shares_a_register_only_for_one_value),
		cmocka_unit_test(a_register_without_a_value_serves_one_event),
		cmocka_unit_test(every_narrow_takes_counters_away),
		cmocka_unit_test(ignored_bits_reach_no_rule),
		cmocka_unit_test(each_kernel_knows_its_own_bits),
		cmocka_unit_test(later_kernels_allow_and_bar_other_things),
		cmocka_unit_test(the_order_of_checks_is_each_kernels_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
