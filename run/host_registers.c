#include "run/host_registers.h"

#include <glob.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fs/render/powercap.h"

/* Gives the host's directory at @path an empty one in its place, unless the machine has it. */
static void hide_directory(struct tree *tree, struct overlay_plan *plan, const char *path)
{
	if (access(path, F_OK) < 0 || tree_find(tree->root, path + 1))
		return;

	const struct overlay_patch patch = {
		.kind = PATCH_REPLACE,
		.path = path,
		.replacement = tree_make(tree, tree->root, "empty", TREE_DIRECTORY),
	};

	ARENA_PUSH(&plan->arena, &plan->patches, patch);
}

void host_registers_plan(struct tree *tree, struct overlay_plan *plan)
{
	glob_t devices = { 0 };

	hide_directory(tree, plan, "/dev/cpu");
	hide_directory(tree, plan, "/sys/" POWERCAP_CLASS_PATH);
	hide_directory(tree, plan, "/sys/" POWERCAP_DEVICES_PATH);

	glob("/dev/msr[0-9]*", 0, NULL, &devices);
	glob("/dev/mem", GLOB_APPEND, NULL, &devices);
	glob("/dev/kmem", GLOB_APPEND, NULL, &devices);
	glob("/dev/port", GLOB_APPEND, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const struct overlay_patch patch = {
			.kind = PATCH_DENY,
			.path = arena_strdup(&plan->arena, devices.gl_pathv[i]),
		};

		ARENA_PUSH(&plan->arena, &plan->patches, patch);
	}
	globfree(&devices);
}

void host_registers_drop_capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(CAP_SYS_RAWIO)];
	const uint32_t others = ~(uint32_t)CAP_TO_MASK(CAP_SYS_RAWIO);

	/* Root would otherwise get it back at each exec. */
	prctl(PR_CAPBSET_DROP, CAP_SYS_RAWIO);
	if (syscall(SYS_capget, &header, sets) < 0)
		return;
	set->effective &= others;
	set->permitted &= others;
	set->inheritable &= others;
	syscall(SYS_capset, &header, sets);
}
