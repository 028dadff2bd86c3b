#include "emu/trap/emulator.h"

#include <stdatomic.h>
#include <sys/eventfd.h>

#include "base/time.h"

struct emulator *emulator_lock(struct emulator *emulator)
{
	pthread_mutex_lock(&emulator->lock);
	return emulator;
}

void emulator_unlock(struct emulator *emulator)
{
	for (;;) {
		const char *notice = notices_take(&emulator->host->notices);

		pthread_mutex_unlock(&emulator->lock);
		if (!notice)
			return;
		if (emulator->observer.notice)
			emulator->observer.notice(emulator->observer.data, notice);
		pthread_mutex_lock(&emulator->lock);
	}
}

void emulator_unlock_scope(struct emulator **emulator)
{
	emulator_unlock(*emulator);
}

bool emulator_wait(struct emulator *emulator, uint64_t deadline)
{
	const struct timespec time = { .tv_sec = (time_t)(deadline / NS_PER_SECOND),
				       .tv_nsec = (long)(deadline % NS_PER_SECOND) };

	return pthread_cond_timedwait(&emulator->progress, &emulator->lock, &time) == 0;
}

void emulator_wake(struct emulator *emulator)
{
	if (atomic_exchange(&emulator->is_asleep, false))
		eventfd_write(emulator->wake_up, 1);
}
