#include "run/emulation.h"

#include <string.h>
#include <sys/resource.h>

#include "emu/trap/filter.h"
#include "emu/trap/status_files.h"
#include "run/advice.h"

int emulation_enter(const struct machine *machine, bool is_traced, struct message_fds *fds,
		    struct error *err)
{
	const int r = supervisor_check_host();

	/* A traced run does without the events that it is needed for. */
	if (r < 0 && !is_traced)
		return error_set(err, r, "can't use kcmp: %s; " ADVICE_KCMP, strerror(-r));
	supervisor_pin_self(machine);

	const int listener = filter_install(machine);

	if (listener < 0)
		return error_set(err, listener, "can't listen to system calls: %s; " ADVICE_SECCOMP,
				 strerror(-listener));
	fds->at[fds->n++] = listener;
	return 0;
}

int emulation_listener(const struct message_fds *fds)
{
	return fds->n > 0 ? fds->at[0] : -1;
}

void emulation_allow_mounts(struct message_fds *fds)
{
	status_files_open_namespaces(fds);
}

/* Each open event may cost pmufs a descriptor. The program has forked, and keeps its own limit. */
static void raise_file_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

struct supervisor *emulation_start(const struct machine *machine, const struct message_fds *fds,
				   struct supervisor_options options)
{
	options.listener = emulation_listener(fds);
	for (size_t i = 1; i < fds->n; i++)
		options.namespaces.at[options.namespaces.n++] = fds->at[i];
	raise_file_limit();
	return supervisor_start(machine, &options);
}

void emulation_turn_knob(struct supervisor *supervisor, struct knob knob, int value)
{
	if (supervisor)
		supervisor_turn_knob(supervisor, knob, value);
}

void emulation_stop(struct supervisor *supervisor)
{
	supervisor_stop(supervisor);
}

int emulation_check_seccomp(struct error *found)
{
	AUTO_FD int listener = filter_install(&(const struct machine){ 0 });

	if (listener < 0)
		return error_set(found, listener, "can't listen to system calls: %s",
				 strerror(-listener));
	return error_set(found, 0, "this user can listen to system calls");
}

int emulation_check_kcmp(struct error *found)
{
	const int r = supervisor_check_host();

	if (r < 0)
		return error_set(found, r, "can't use kcmp: %s", strerror(-r));
	return error_set(found, 0, "this user can follow a program's descriptors");
}
