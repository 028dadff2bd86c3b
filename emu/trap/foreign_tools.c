#include "emu/trap/foreign_tools.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/text.h"
#include "emu/cpu/address_space.h"
#include "emu/machine/architecture.h"

/* Each build of libpfm4 holds the name of this variable, and each perf that of the other. */
#define SIGN_OF_LIBPFM "LIBPFM_FORCE_PMU"
#define SIGN_OF_PERF "PERF_CPUID"

static const char *const libraries[] = { "libpapi.so", "libpfm.so", "liblikwid.so" };

static bool may_need_notice(const struct call *call)
{
	const char *architecture = machine_architecture(call->emulator->kernel->state.machine);

	return architecture && !streq(architecture, host_architecture()) &&
	       !call->emulator->has_told_of_foreign_tool;
}

/* The start of its file's name, or NULL. */
static const char *find_library(pid_t thread)
{
	AUTO_ADDRESS_SPACE struct address_space space = ADDRESS_SPACE_OF(thread);

	if (address_space_list(&space) < 0)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		VEC_EACH(mapping, &space.mappings) {
			const char *slash = strrchr(mapping->path, '/');

			if (slash && startswith(slash + 1, libraries[i]))
				return libraries[i];
		}
	}
	return NULL;
}

static bool file_holds(int fd, const struct stat *status, const char *text)
{
	const size_t size = (size_t)status->st_size;
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return false;

	const bool is_found = memmem(data, size, text, strlen(text) + 1) != NULL;

	munmap(data, size);
	return is_found;
}

static void tell(const struct call *call, const char *library)
{
	HOLD_LOCK(call->emulator);

	if (call->emulator->has_told_of_foreign_tool)
		return;
	call->emulator->has_told_of_foreign_tool = true;
	notice_once(
		&call->emulator->host->notices,
		"a program's %s is built for %s and the machine is %s, so it uses the event codes of the host's CPU, which mean other events here; name events as the machine's sysfs does",
		library, host_architecture(),
		machine_architecture(call->emulator->kernel->state.machine));
}

/* @library is NULL if the program may have libpfm4 inside it. */
static void check_program(const struct call *call, const char *library)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/exe", call->thread);
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || status.st_ino == call->emulator->harmless_program)
		return;
	if (!library && file_holds(fd, &status, SIGN_OF_LIBPFM))
		library = "libpfm4";
	/* perf may be linked with libpfm4, but takes the machine's own tables. */
	if (library && !file_holds(fd, &status, SIGN_OF_PERF))
		tell(call, library);
	else if (library)
		call->emulator->harmless_program = status.st_ino;
}

void foreign_tools_check_libraries(const struct call *call)
{
	if (!may_need_notice(call))
		return;

	const char *library = find_library(call->thread);

	if (library)
		check_program(call, library);
}

void foreign_tools_check_program(const struct call *call)
{
	/* A tool opens many events in a row, and one look at it is enough. */
	if (!may_need_notice(call) || call->emulator->checked_thread == call->thread)
		return;
	call->emulator->checked_thread = call->thread;
	check_program(call, find_library(call->thread));
}
