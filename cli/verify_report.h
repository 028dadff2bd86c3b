/* What verify prints and writes as its cases finish. */
#pragma once

#include "cli/arguments.h"
#include "verify/verifier.h"

struct verify_report;

#define AUTO_REPORT AUTO(report_release)

/* It refuses now a file that it could not write at the end. */
int report_start(const struct arguments *arguments, const struct verify_settings *settings,
		 size_t planned, struct verify_report **ret, struct error *err);
/* For the verifier to tell of its results. */
struct verify_observer report_observer(struct verify_report *report);
/* Gives the exit status. */
int report_finish(struct verify_report *report, const struct findings *findings);
/* Instead of report_finish(), when the run can't go on. */
void report_abandon(const struct verify_report *report);
void report_release(struct verify_report **pointer);
