#include <signal.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"
#include "fs/serve/export_form.h"

static int run_export(struct arguments *arguments)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_TREE struct tree *tree = NULL;
	struct error err;
	sigset_t all;
	sigset_t before;

	if (load_profile(arguments, arguments->operands.at[0], &machine, &tree, &err) < 0)
		return fail(&err);

	const struct export_form form = { .with_root = option_given(arguments, "root"),
					  .pmus_only = option_given(arguments, "pmus-only"),
					  .no_links = option_given(arguments, "no-links") };

	/* Ctrl-C waits until the output is whole or gone. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	signal(SIGXFSZ, SIG_IGN);

	const int r = export_in_form(tree, form, arguments->operands.at[1], &err);

	sigprocmask(SIG_SETMASK, &before, NULL);
	if (r < 0)
		return fail(&err);
	return 0;
}

static const struct command_option options[] = {
	{ .name = "root", .help = "Write sys/ and proc/, for lscpu --sysroot and HWLOC_FSROOT" },
	{ .name = "pmus-only", .help = "Write only the PMUs, as a small fixture" },
	{ .name = "no-links", .help = "Write copies in place of symbolic links" },
	{ 0 }
};

const struct command export_command = {
	.name = "export",
	.usage = "PROFILE DIR [--root] [--pmus-only] [--no-links]",
	.summary = "Write a machine's /sys as plain files, or as a .tar or .tar.gz",
	.example = "pmufs export zen4 tree && SYSFS_PATH=tree perf list pmu",
	.options = options,
	.min_operands = 2,
	.max_operands = 2,
	.takes_profile = true,
	.run = run_export,
};
