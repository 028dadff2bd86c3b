#include "fs/serve/mount.h"

#include <unistd.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"
#include "emu/backing/count_file.h"
#include "run/advice.h"

static void warn_if_clocked(void)
{
	union attr attr = { .perf = { .type = PERF_TYPE_SOFTWARE, .disabled = 1 } };
	AUTO_FD int fd = host_open(&attr, NO_TASK, 0, -1, 0);

	if (host_denies(fd))
		notice("the host refuses CPU-wide events, so .pmufs/counts follows the wall clock; " ADVICE_PARANOID);
}

static int run_mount(struct arguments *arguments)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	struct error err;

	if (load_profile_to_serve(arguments, arguments->operands.at[0], &machine, &tree, &err) < 0)
		return fail(&err);

	AUTO(meters_free) struct meters meters = { .machine = machine };
	const struct mount_options options = {
		.foreground = option_given(arguments, "foreground"),
		.cache = option_given(arguments, "cache"),
		.read_count = meter_read,
		.data = &meters,
	};
	const int r = mount_start(machine, tree, arguments->operands.at[1], &options, &err);

	if (r == -EIO)
		error_append(&err, "; " ADVICE_FUSE);
	if (r < 0)
		return fail(&err);
	if (!options.foreground)
		warn_if_clocked();
	return 0;
}

const struct command mount_command = {
	.name = "mount",
	.usage = "PROFILE DIR [-f] [--cache]",
	.summary = "Serve a machine's /sys through FUSE, on a directory",
	.example = "mkdir sys && pmufs mount alder-lake sys",
	.options =
		(const struct command_option[]){
			{ "foreground", 'f', NULL, "Stay in the foreground until the mount goes" },
			{ "cache", 0, NULL, "Trade sysfs's file sizes for speed" },
			{ 0 } },
	.min_operands = 2,
	.max_operands = 2,
	.takes_profile = true,
	.run = run_mount,
};
