#include "run/descendants.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io.h"
#include "base/text.h"
#include "run/process_stat.h"

struct pid_list list_children(void)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct pid_list children = { 0 };
	struct strings names = { 0 };

	io_list_directory("/proc", &arena, &names);
	VEC_EACH(name, &names) {
		uint64_t pid;

		if (parse_u64(*name, &pid) &&
		    process_stat_field(*name, STAT_PARENT) == (uint64_t)getpid())
			VEC_PUSH(&children, (pid_t)pid);
	}
	return children;
}

void kill_descendants(void)
{
	/* A subreaper inherits each child's children as that one dies, so this takes rounds. */
	while (waitpid(-1, NULL, WNOHANG) >= 0) {
		AUTO_VEC struct pid_list children = list_children();

		VEC_EACH(child, &children)
			kill(*child, SIGKILL);
		/* By id, since the tracer's thread may reap one first. */
		VEC_EACH(child, &children)
			waitpid(*child, NULL, 0);
		if (children.n == 0)
			waitpid(-1, NULL, 0);
	}
}
