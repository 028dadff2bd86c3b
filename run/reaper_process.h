/* What the reaper does: it passes signals on, follows job control, and ends what is left. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/*
 * Returns when the caller has no child left. From @socket it takes a siginfo_t for each signal
 * that @pmufs got, and at the end it sends back the wait status of @program. The caller must have
 * those signals blocked. A descriptor that comes on @listener_socket stays open until it exits.
 */
void reaper_process_run(pid_t pmufs, pid_t program, int socket, int listener_socket);

bool signal_asks_to_end(int signal);
