#include "emu/cpu/truncation.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static _Thread_local sigjmp_buf *way_out;

static void on_bus_error(int number)
{
	if (way_out)
		siglongjmp(*way_out, 1);
	signal(number, SIG_DFL);
	raise(number);
}

bool survive_truncation(void (*read)(void *data), void *data)
{
	volatile bool has_finished = false;
	sigjmp_buf escape;
	sigset_t bus_error;
	sigset_t before;

	sigemptyset(&bus_error);
	sigaddset(&bus_error, SIGBUS);
	signal(SIGBUS, on_bus_error);
	/* A fault kills a thread that blocks its signal, as ours do. */
	pthread_sigmask(SIG_UNBLOCK, &bus_error, &before);
	if (sigsetjmp(escape, true) == 0) {
		way_out = &escape;
		read(data);
		has_finished = true;
	}
	way_out = NULL;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return has_finished;
}
