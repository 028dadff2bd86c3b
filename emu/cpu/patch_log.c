#include "emu/cpu/patch_log.h"

#include <string.h>

void patch_log_init(struct patch_log *log, struct observer observer)
{
	*log = (struct patch_log){ .observer = observer };
	pthread_mutex_init(&log->lock, NULL);
}

void patch_log_free(struct patch_log *log)
{
	notices_free(&log->told);
}

static PRINTF_LIKE(3, 0) void tell_once(struct patch_log *log,
					void (*tell)(void *data, const char *text),
					const char *format, va_list args)
{
	if (!tell)
		return;

	AUTO_FREE char *text = xvasprintf(format, args);

	pthread_mutex_lock(&log->lock);
	notice_once(&log->told, "%s", text);

	const char *news = notices_take(&log->told);

	pthread_mutex_unlock(&log->lock);
	if (news)
		tell(log->observer.data, news);
}

void patch_log_explain(struct patch_log *log, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	tell_once(log, log->observer.explain, format, args);
	va_end(args);
}

void patch_log_warn(struct patch_log *log, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	tell_once(log, log->observer.notice, format, args);
	va_end(args);
}

void patch_log_failure(struct patch_log *log, int error)
{
	/* A process that was killed meanwhile needs no patches. */
	if (error != -ESRCH && error != -ENOENT)
		patch_log_warn(
			log,
			"a program sees the host's CPUID, since pmufs can't write to its code (%s); --host-cpuid does without that",
			strerror(-error));
}
