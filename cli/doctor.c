#include "run/emulation.h"
#include "run/host_check.h"

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/print.h"
#include "run/advice.h"

enum host_check_id {
	CHECK_KERNEL,
	CHECK_MTAB,
	CHECK_FUSE,
	CHECK_NAMESPACES,
	CHECK_SECCOMP,
	CHECK_KCMP,
	CHECK_SANDBOX,
	CHECK_PARANOID,
	CHECK_ENVIRONMENT,
	CHECK_RUN,
	CHECK_TRACING,
	CHECKS
};

#define RUN_NEEDS \
	(BIT(CHECK_NAMESPACES) | BIT(CHECK_SECCOMP) | BIT(CHECK_KCMP) | BIT(CHECK_SANDBOX))
#define TRACING_NEEDS (BIT(CHECK_SECCOMP) | BIT(CHECK_TRACING))

static const struct host_check {
	const char *name;
	int (*run)(struct error *found);
	const char *fix;
	bool only_warns;
	uint64_t needs; /* It is left out if one of these has failed. */
} checks[CHECKS] = {
	[CHECK_KERNEL] = { .name = "kernel",
			   .run = host_check_kernel,
			   .fix = ADVICE_SECCOMP,
			   .only_warns = true },
	[CHECK_MTAB] = { .name = "mtab",
			 .run = host_check_mtab,
			 .fix = "ln -s /proc/self/mounts /etc/mtab" },
	[CHECK_FUSE] = { .name = "fuse",
			 .run = host_check_fuse,
			 .fix = ADVICE_FUSE,
			 .needs = BIT(CHECK_MTAB) },
	[CHECK_NAMESPACES] = { .name = "namespaces",
			       .run = host_check_namespaces,
			       .fix = ADVICE_NAMESPACES },
	[CHECK_SECCOMP] = { .name = "seccomp",
			    .run = emulation_check_seccomp,
			    .fix = ADVICE_SECCOMP },
	[CHECK_KCMP] = { .name = "kcmp", .run = emulation_check_kcmp, .fix = ADVICE_KCMP },
	[CHECK_SANDBOX] = { .name = "sandbox", .run = host_check_sandbox, .fix = ADVICE_SANDBOX },
	[CHECK_PARANOID] = { .name = "paranoid",
			     .run = host_check_paranoid,
			     .fix = ADVICE_PARANOID,
			     .only_warns = true,
			     .needs = BIT(CHECK_SANDBOX) },
	[CHECK_ENVIRONMENT] = { .name = "environment",
				.run = host_check_environment,
				.fix = "unset each before 'pmufs run'",
				.only_warns = true },
	[CHECK_RUN] = { .name = "trial",
			.run = host_check_run,
			.fix = "let pmufs trace its children (sysctl kernel.yama.ptrace_scope=1; Docker: --cap-add SYS_PTRACE), or give --tree-only",
			.needs = RUN_NEEDS },
	[CHECK_TRACING] = { .name = "tracing",
			    .run = host_check_traced_run,
			    .fix = ADVICE_PTRACE,
			    .needs = BIT(CHECK_SECCOMP) },
};

/* The commands that ask anything of the host. */
static const struct command_needs {
	const char *command;
	uint64_t needs;
	bool can_trace;   /* It falls back on tracing where namespaces fail. */
	bool is_optional; /* The exit status doesn't depend on it. */
} uses[] = {
	{ .command = "mount", .needs = BIT(CHECK_MTAB) | BIT(CHECK_FUSE) },
	{ .command = "run --tree-only", .needs = BIT(CHECK_NAMESPACES), .can_trace = true },
	{ .command = "run --no-namespaces", .needs = TRACING_NEEDS, .is_optional = true },
	{ .command = "run", .needs = RUN_NEEDS | BIT(CHECK_RUN), .can_trace = true },
	{ .command = "verify", .needs = RUN_NEEDS | BIT(CHECK_RUN), .can_trace = true },
};

static const char *const leaks[] = {
	"the CPUID that glibc and generated code see",
	"MSRs and PCI config space",
	"counts that BPF reads",
};

struct doctor_report {
	struct error found[CHECKS];
	uint64_t failed;
};

static bool was_skipped(const struct doctor_report *report, enum host_check_id id)
{
	return checks[id].needs & report->failed;
}

static bool falls_back(const struct doctor_report *report, const struct command_needs *use)
{
	return use->can_trace && (report->failed & BIT(CHECK_NAMESPACES)) &&
	       !(report->failed & TRACING_NEEDS);
}

/* The failed checks that keep a command from working. */
static uint64_t missing_for(const struct doctor_report *report, const struct command_needs *use)
{
	if (falls_back(report, use))
		return 0;
	if (use->can_trace && (report->failed & BIT(CHECK_NAMESPACES)))
		return report->failed & (use->needs | TRACING_NEEDS);
	return report->failed & use->needs;
}

static const char *status_of(const struct doctor_report *report, enum host_check_id id)
{
	if (was_skipped(report, id))
		return "skipped";
	if (!(report->failed & BIT(id)))
		return "ok";
	return checks[id].only_warns ? "warning" : "failed";
}

static void print_report(const struct doctor_report *report)
{
	for (enum host_check_id id = 0; id < CHECKS; id++) {
		print("%-12s %-8s %s\n", checks[id].name, status_of(report, id),
		      report->found[id].text);
		if (report->failed & BIT(id))
			print("%-12s %-8s %s\n", "", "fix:", checks[id].fix);
	}
	print("\n");
	for (const struct command_needs *use = uses; use < uses + ARRAY_SIZE(uses); use++) {
		const uint64_t missing = missing_for(report, use);
		const char *separator = "";

		print("%-21s %s", use->command, missing ? "does not work; see" : "works");
		if (falls_back(report, use))
			print(", as with --no-namespaces");
		for (enum host_check_id id = 0; id < CHECKS; id++) {
			if (missing & BIT(id)) {
				print("%s %s", separator, checks[id].name);
				separator = ",";
			}
		}
		print("\n");
	}
	print("%-21s work anywhere\n\nUnder run, these stay the host's:\n", "the other commands");
	for (size_t i = 0; i < ARRAY_SIZE(leaks); i++)
		print("  %s\n", leaks[i]);
}

static void print_report_json(const struct doctor_report *report)
{
	AUTO_JSON struct json_object *all = json_object_new_object();
	struct json_object *rows = json_object_new_object();
	struct json_object *commands = json_object_new_object();
	struct json_object *leaked = json_object_new_array();

	for (enum host_check_id id = 0; id < CHECKS; id++) {
		struct json_object *row = json_object_new_object();

		json_set_text(row, "status", status_of(report, id));
		json_set_text(row, "found", report->found[id].text);
		json_set_text(row, "fix", report->failed & BIT(id) ? checks[id].fix : NULL);
		json_object_object_add(rows, checks[id].name, row);
	}
	for (const struct command_needs *use = uses; use < uses + ARRAY_SIZE(uses); use++)
		json_set_bool(commands, use->command, !missing_for(report, use));
	for (size_t i = 0; i < ARRAY_SIZE(leaks); i++)
		json_object_array_add(leaked, json_text(leaks[i]));
	json_object_object_add(all, "checks", rows);
	json_object_object_add(all, "commands", commands);
	json_object_object_add(all, "leaks", leaked);
	print_json(all);
}

static int run_doctor(struct arguments *arguments)
{
	struct doctor_report report = { 0 };

	for (enum host_check_id id = 0; id < CHECKS; id++)
		if (was_skipped(&report, id))
			error_append(&report.found[id], "it needs what failed above");
		else if (host_check_in_child(checks[id].run, &report.found[id]) < 0)
			report.failed |= BIT(id);
	if (option_given(arguments, "json"))
		print_report_json(&report);
	else
		print_report(&report);
	for (const struct command_needs *use = uses; use < uses + ARRAY_SIZE(uses); use++)
		if (!use->is_optional && missing_for(&report, use))
			return EXIT_FINDING;
	return 0;
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[--json]",
	.summary = "Say which commands work on this host, and how to fix the others",
	.example = "pmufs doctor",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.run = run_doctor,
};
