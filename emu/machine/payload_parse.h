/* Reading what follows the colon of a "payload" rule. */
#pragma once

#include "emu/machine/pmu.h"

int payload_rule_parse(char *text, const struct pmu_def *def, struct payload_rule *ret,
		       struct error *err);
/* Appends a text that is the same for two rules that differ only in how they are written. */
void payload_rule_describe(const struct payload_rule *rule, struct buf *out);
