/* What to do when the host lacks something. "doctor", "run" and "mount" all say the same. */
#pragma once

#define ADVICE_FUSE \
	"install fuse3 and let this user open /dev/fuse (Docker: --device /dev/fuse --cap-add SYS_ADMIN --security-opt apparmor=unconfined), or use 'pmufs export'"
#define ADVICE_NAMESPACES \
	"run as root, or allow user namespaces: sysctl kernel.apparmor_restrict_unprivileged_userns=0 on Ubuntu, kernel.unprivileged_userns_clone=1 and user.max_user_namespaces elsewhere (Docker: --cap-add SYS_ADMIN --security-opt apparmor=unconfined)"
#define ADVICE_SECCOMP \
	"use Linux 5.14 or later, outside any other seccomp listener such as 'pmufs run', or give --tree-only"
#define ADVICE_KCMP \
	"use a kernel with CONFIG_KCMP (Docker: --cap-add SYS_PTRACE), or give --no-namespaces or --tree-only"
#define ADVICE_PTRACE \
	"let pmufs trace its children: allow ptrace and seccomp in the sandbox, set kernel.yama.ptrace_scope to 1 or less, and start it outside any debugger or strace"
#define ADVICE_SANDBOX \
	"give --no-namespaces, or allow that call (Docker: --cap-add PERFMON --cap-add SYS_PTRACE)"
#define ADVICE_PARANOID "run as root, or sysctl kernel.perf_event_paranoid=0"
