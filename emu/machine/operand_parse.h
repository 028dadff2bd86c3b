/* Reading an operand from a profile. */
#pragma once

#include "emu/machine/pmu.h"
#include "emu/profile/key.h"

/* The hw. keys of a struct pmu_def. Its row must come before those of the rules. */
extern const struct key_type key_type_named_operand;

/* @def supplies the format fields, the files and the hw. keys. @text is cut up. */
int operand_parse(char *text, const struct pmu_def *def, struct operand *ret, struct error *err);
/* The same, but a number will do too, and so will bits as a format file has them: config:0-7. */
int operand_parse_value(char *text, const struct pmu_def *def, struct operand *ret,
			struct error *err);
/* A number, or "~" and the number whose bits are to be left out. @text is cut up. */
int mask_parse(char *text, uint64_t *ret, struct error *err);
