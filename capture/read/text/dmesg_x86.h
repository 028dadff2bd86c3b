/* The messages of the x86 drivers. */
#pragma once

#include "capture/read/text/kernel_log.h"

extern const struct log_message x86_messages[];
