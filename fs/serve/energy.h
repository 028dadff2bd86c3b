/* Live energy in a served tree's powercap zones. */
#pragma once

#include "fs/serve/count_reader.h"
#include "fs/tree.h"

/*
 * Makes each zone's energy follow its event of the "power" PMU, from the zone's first read on.
 * @tree was rendered from @machine.
 */
void energy_make_live(struct tree *tree, const struct machine *machine, struct count_reader reader);
