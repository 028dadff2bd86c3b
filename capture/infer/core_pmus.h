/* The core PMUs that Linux would give the dump's CPUs. */
#pragma once

#include "capture/drivers.h"

bool is_core_pmu(const struct dump_pmu *pmu);
bool dump_has_core_pmu(const struct dump *dump);

/* Gives "cpu" and "cpu_core" the type that Linux fixes for them. */
void infer_core_types(struct dump *dump);
/* Adds the PMUs that follow from the CPU's model, unless the dump rules them out. */
void infer_model_pmus(struct dump *dump, struct drivers *drivers);
/* Adds a core PMU for the CPUs that neither the dump's nor the base's have. */
void infer_remaining_core_pmus(struct dump *dump);
/* Concludes from the CPU's flags that the machine has none. */
void infer_lack_of_core_pmu(struct dump *dump);
