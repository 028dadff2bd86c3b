#include "fs/serve/unmount.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"

static int run_unmount(struct arguments *arguments)
{
	struct error err;

	if (mount_stop(arguments->operands.at[0], &err) < 0)
		return fail(&err);
	return 0;
}

const struct command unmount_command = {
	.name = "unmount",
	.usage = "DIR",
	.summary = "Undo a mount",
	.example = "pmufs unmount sys",
	.min_operands = 1,
	.max_operands = 1,
	.run = run_unmount,
};
