#include "emu/trap/call_cpu.h"

#include "emu/cpu/patcher.h"
#include "emu/cpu/routines.h"
#include "emu/kernel/catch_up.h"
#include "emu/machine/cpuid.h"
#include "emu/trap/counter_pages.h"
#include "emu/trap/foreign_tools.h"
#include "emu/trap/task_place.h"

int64_t call_set_thread_pointer(const struct call *call)
{
	place_follow_exec(call);
	foreign_tools_check_libraries(call);
	if (patcher_is_needed(call->emulator->kernel->state.machine))
		patcher_start_program(call->emulator->patcher, call->thread, call->return_address);
	return REPLY_CONTINUE;
}

static int64_t answer_cpuid(const struct call *call)
{
	const struct cpuid_registers host = { .eax = (uint32_t)call->args[3],
					      .ebx = (uint32_t)(call->args[3] >> 32),
					      .ecx = (uint32_t)call->args[4],
					      .edx = (uint32_t)(call->args[4] >> 32) };
	struct cpuid_registers answer;

	cpuid_answer(call->emulator->kernel->state.machine, place_of_caller(call),
		     (uint32_t)call->args[2], (uint32_t)call->args[5], &host, &answer);
	return call_write_memory(call, call->args[1], &answer, sizeof(answer));
}

static int64_t answer_rdpmc(const struct call *call)
{
	const int cpu = place_of_caller(call);
	uint64_t value;

	emulator_lock(call->emulator);

	const int r = counter_pages_read(call->emulator, call->thread, cpu, (uint32_t)call->args[2],
					 &value);

	emulator_unlock(call->emulator);
	if (r < 0)
		return r;
	return call_write_memory(call, call->args[1], &value, sizeof(value));
}

static int64_t add_library(const struct call *call)
{
	const struct mapped_library library = { .address = call->args[1],
						.area = call->args[2],
						.size = call->args[3],
						.fd = (int)call->args[4],
						.offset = call->args[5] };

	return patcher_add_library(call->emulator->patcher, call->thread, &library);
}

int64_t call_marked(const struct call *call)
{
	switch (call->args[0]) {
	case MARK_CPUID:
		return answer_cpuid(call);
	case MARK_RDPMC:
		return answer_rdpmc(call);
	case MARK_LIBRARY:
		return add_library(call);
	default:
		return REPLY_CONTINUE;
	}
}
