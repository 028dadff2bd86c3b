/* What verify prints and writes as its cases finish. */
#pragma once

#include "cli/arguments.h"
#include "verify/junit.h"

enum report_style {
	REPORT_TAP,
	REPORT_TERMINAL,
	REPORT_JSON
};

struct verify_report {
	const struct verify_settings *settings;
	enum report_style style;
	const char *junit_path; /* These two may be NULL. */
	const char *failures_path;
	size_t planned;
	struct case_counts total;
	struct case_counts machine; /* The current one. */
	struct buf summary;
	struct buf failures;
	struct buf junit_cases;
	struct buf junit_suites;
	struct json_object *json_machines;
	struct json_object *json_failures;
};

#define AUTO_REPORT AUTO(report_free)

/* Fills the zeroed @report. It refuses now a file that it could not write at the end. */
int report_start(struct verify_report *report, const struct arguments *arguments,
		 const struct verify_settings *settings, size_t planned, struct error *err);
void report_case(struct verify_report *report, const struct case_result *result);
/* After the last of the suite's cases. */
void report_machine(struct verify_report *report, const struct suite *suite);
int report_finish(struct verify_report *report, struct error *err);
/* Instead of report_finish(), when the run can't go on. */
void report_abandon(const struct verify_report *report);
void report_free(struct verify_report *report);
