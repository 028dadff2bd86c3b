/* The parts of "show", and the forms of text that it shares with "diff". */
#pragma once

#include "base/json.h"
#include "emu/machine/machine.h"

void show_machine(const struct machine *machine);
struct json_object *machine_to_json(const struct machine *machine);

void show_pmu(const struct machine *machine, const struct pmu *pmu);
/* With @in_full, its fields, events, files and rules too. */
struct json_object *pmu_to_json(const struct machine *machine, const struct pmu *pmu, bool in_full);

/* Whether it is a later byte of a UTF-8 character. */
bool continues_character(char byte);
/* Appends @text as print() would show it, but for tabs and newlines, which become \t and \n. */
void add_one_line(struct buf *out, const char *text);
/* Appends "imc_[0-3,5]" for names that differ only in a final number, else "a, b". */
void add_names(struct buf *out, const struct strings *names);
/* The kernel's list, or null for NULL. */
void json_set_cpus(struct json_object *object, const char *key, const struct cpuset *cpus);
