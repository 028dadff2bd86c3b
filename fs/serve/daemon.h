/* Starting a process that outlives its caller. */
#pragma once

#include "base/buf.h"

/*
 * Runs @body in a daemon, and waits until it calls daemon_report_ready(). -ECHILD means that it
 * ended before that. Either way, the start of what it wrote to standard error is in @messages.
 */
int daemon_start(int (*body)(void *data, int ready_fd), void *data, struct buf *messages);
/* Lets daemon_start() return, and closes @ready_fd. */
void daemon_report_ready(int ready_fd);
