/* Invents the content of the files that a dump only names, where nothing better gave it. */
#pragma once

#include "capture/drivers.h"

void invent_listed_files(struct dump *dump, const struct drivers *drivers);
