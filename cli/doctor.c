#include "run/host_check.h"

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "run/advice.h"

enum check_id {
	CHECK_KERNEL,
	CHECK_MTAB,
	CHECK_FUSE,
	CHECK_NAMESPACES,
	CHECK_SECCOMP,
	CHECK_KCMP,
	CHECK_PARANOID,
	CHECK_ENVIRONMENT,
	CHECK_RUN,
	CHECKS
};

#define RUN_NEEDS (BIT(CHECK_NAMESPACES) | BIT(CHECK_SECCOMP) | BIT(CHECK_KCMP))

static const struct check {
	const char *name;
	int (*probe)(struct error *found);
	const char *fix;
	bool only_warns;
	uint64_t needs; /* It is left out if one of these has failed. */
} checks[CHECKS] = {
	[CHECK_KERNEL] = { "kernel", probe_kernel, ADVICE_SECCOMP, true, 0 },
	[CHECK_MTAB] = { "mtab", probe_mtab, "ln -s /proc/self/mounts /etc/mtab", false, 0 },
	[CHECK_FUSE] = { "fuse", probe_fuse, ADVICE_FUSE, false, BIT(CHECK_MTAB) },
	[CHECK_NAMESPACES] = { "namespaces", probe_namespaces, ADVICE_NAMESPACES, false, 0 },
	[CHECK_SECCOMP] = { "seccomp", probe_seccomp, ADVICE_SECCOMP, false, 0 },
	[CHECK_KCMP] = { "kcmp", probe_kcmp, ADVICE_KCMP, false, 0 },
	[CHECK_PARANOID] = { "paranoid", probe_paranoid, ADVICE_PARANOID, true, 0 },
	[CHECK_ENVIRONMENT] = { "environment", probe_environment, "unset each before 'pmufs run'",
				true, 0 },
	[CHECK_RUN] = { "trial", probe_run,
			"let pmufs trace its children (sysctl kernel.yama.ptrace_scope=1; Docker: --cap-add SYS_PTRACE), or give --tree-only",
			false, RUN_NEEDS },
};

/* The commands that ask anything of the host. */
static const struct use {
	const char *command;
	uint64_t needs;
} uses[] = {
	{ "mount", BIT(CHECK_MTAB) | BIT(CHECK_FUSE) },
	{ "run --tree-only", BIT(CHECK_NAMESPACES) },
	{ "run", RUN_NEEDS | BIT(CHECK_RUN) },
	{ "verify", RUN_NEEDS | BIT(CHECK_RUN) },
};

static const char *const leaks[] = {
	"the CPUID and RDPMC instructions, MSRs and PCI config space",
	"counts that are read through io_uring, BPF, or a copy on a low descriptor",
};

struct report {
	struct error found[CHECKS];
	uint64_t failed;
};

static bool was_skipped(const struct report *report, enum check_id id)
{
	return checks[id].needs & report->failed;
}

static const char *status_of(const struct report *report, enum check_id id)
{
	if (was_skipped(report, id))
		return "skipped";
	if (!(report->failed & BIT(id)))
		return "ok";
	return checks[id].only_warns ? "warning" : "failed";
}

static void print_report(const struct report *report)
{
	for (enum check_id id = 0; id < CHECKS; id++) {
		print("%-12s %-8s %s\n", checks[id].name, status_of(report, id),
		      report->found[id].text);
		if (report->failed & BIT(id))
			print("%-12s %-8s %s\n", "", "fix:", checks[id].fix);
	}
	print("\n");
	for (const struct use *use = uses; use < uses + ARRAY_SIZE(uses); use++) {
		const uint64_t missing = use->needs & report->failed;

		print("%-21s %s", use->command, missing ? "does not work; see" : "works");
		for (enum check_id id = 0; id < CHECKS; id++)
			if (missing & BIT(id))
				print("%s %s", missing & (BIT(id) - 1) ? "," : "", checks[id].name);
		print("\n");
	}
	print("%-21s work anywhere\n\nUnder run, these stay the host's:\n", "the other commands");
	for (size_t i = 0; i < ARRAY_SIZE(leaks); i++)
		print("  %s\n", leaks[i]);
}

static void print_report_json(const struct report *report)
{
	AUTO_JSON struct json_object *all = json_object_new_object();
	struct json_object *rows = json_object_new_object();
	struct json_object *commands = json_object_new_object();
	struct json_object *leaked = json_object_new_array();

	for (enum check_id id = 0; id < CHECKS; id++) {
		struct json_object *row = json_object_new_object();

		json_set_text(row, "status", status_of(report, id));
		json_set_text(row, "found", report->found[id].text);
		json_set_text(row, "fix", report->failed & BIT(id) ? checks[id].fix : NULL);
		json_object_object_add(rows, checks[id].name, row);
	}
	for (const struct use *use = uses; use < uses + ARRAY_SIZE(uses); use++)
		json_set_bool(commands, use->command, !(use->needs & report->failed));
	for (size_t i = 0; i < ARRAY_SIZE(leaks); i++)
		json_object_array_add(leaked, json_text(leaks[i]));
	json_object_object_add(all, "checks", rows);
	json_object_object_add(all, "commands", commands);
	json_object_object_add(all, "leaks", leaked);
	print_json(all);
}

static int run_doctor(struct arguments *arguments)
{
	struct report report = { 0 };

	for (enum check_id id = 0; id < CHECKS; id++)
		if (was_skipped(&report, id))
			error_append(&report.found[id], "it needs what failed above");
		else if (probe_apart(checks[id].probe, &report.found[id]) < 0)
			report.failed |= BIT(id);
	if (option_given(arguments, "json"))
		print_report_json(&report);
	else
		print_report(&report);
	for (const struct use *use = uses; use < uses + ARRAY_SIZE(uses); use++)
		if (use->needs & report.failed)
			return EXIT_FINDING;
	return 0;
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[--json]",
	.summary = "Say what works on this host, what leaks, and how to fix each",
	.example = "pmufs doctor",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.run = run_doctor,
};
