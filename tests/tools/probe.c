/*
 * probe: a scriptable client of perf_event_open. It needs only libc, and shares no code with pmufs.
 *
 *   probe 'open a pmu=cpu config=0x3c read_format=3' 'spin 10' 'read a'
 *   probe <SCRIPT
 *
 * Each argument, or each line of the script, is a command. A result is a line "VERB NAME: RESULT",
 * where a failed call's result is its errno's name. The exit status is 0 whatever the kernel says,
 * and 2 for a bad script. NAME is any word, or a descriptor's number.
 *
 *   open NAME KEY[=VALUE]...  "ok". VALUE defaults to 1. The keys:
 *       MEMBER                  Any member of perf_event_attr: type, config3, size, pinned...
 *       pmu=PMU, extended=PMU   Take the type, or bits 32-63 of config, from sysfs
 *       pid=N|child, cpu=N      Defaults: 0 and -1
 *       group=NAME, flags=N     Defaults: -1 and 0
 *       byte.OFFSET=N           Any byte of the attr, or of the page after it
 *       memory=null|readonly|N  The attr is at NULL, is read-only, or has N bytes mapped
 *   try KEY[=VALUE]...        Opens, reads and closes. Prints the command, "ok" and read's size
 *   read NAME [SIZE|null]     The size that read() returned, then the values
 *   peek NAME [SIZE|null]     The same, with "+" for any value but 0
 *   share NAME                "eof", "off", "never", "partly" or "always"; needs read_format=3
 *   ioctl NAME REQUEST [ARG]  enable, disable, reset [group]; refresh N; period N|null;
 *                             id [null]; set_output NAME; set_filter TEXT; pause_output N;
 *                             or a number
 *   dup NAME NEW [FD]         With dup(), or with dup2() onto FD
 *   mmap NAME PAGES           "ok index=N rdpmc=N". PAGES includes the first
 *   samples NAME              How many samples the buffer holds
 *   close|write|poll|link|cloexec NAME
 *
 *   spin MS, sleep MS, touch PAGES   Use CPU time, wait, or take page faults
 *   affinity [CPU]...         Sets the CPUs, or prints them
 *   fork ... end, wait        A child runs the commands between; "wait" waits for all children
 *   thread ... end            The same in a thread, which is joined at once
 *   repeat N ... end          Runs the commands between N times
 *   exec                      Executes probe anew, with the open events, for the remaining commands
 *   put FILE TEXT, user UID, limit DESCRIPTORS, echo TEXT, # COMMENT
 */
#include "probe.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	MAX_LINES = 65536,
	MAX_WORDS = 64,
	MAX_EVENTS = 4096,
	MAX_CPUS = 16384,
};

/* Some lines of the script. */
struct probe_block {
	size_t first, end;
};

pid_t last_child;
static char *lines[MAX_LINES];
static size_t line_count;
static struct probe_event events[MAX_EVENTS];
static size_t event_count;
static char label[1024];

void die(const char *problem, const char *text)
{
	fprintf(stderr, "probe: %s: %s\n", problem, text);
	exit(2);
}

uint64_t number(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);

	if (end == text || *end)
		die("not a number", text);
	return value;
}

void say(const char *format, ...)
{
	va_list list;

	printf("%s: ", label);
	va_start(list, format);
	vprintf(format, list);
	va_end(list);
	putchar('\n');
}

bool failed(long result)
{
	if (result < 0)
		say("%s", strerrorname_np(errno));
	return result < 0;
}

void say_status(long result)
{
	if (!failed(result))
		say("ok");
}

struct probe_event *event_named(const char *name)
{
	struct probe_event *event;

	for (event = events; event < events + event_count; event++)
		if (is(event->name, name))
			return event;
	if (event_count++ == MAX_EVENTS || strlen(name) >= sizeof(event->name))
		die("too many names, or too long a name", name);
	strcpy(event->name, name);
	event->fd = -1;
	if (strchr("-0123456789", name[0]))
		event->fd = (int)number(name);
	return event;
}

static uint64_t cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void do_spin(arguments args)
{
	uint64_t end = cpu_time_ns() + number(args[0]) * 1000000;

	while (cpu_time_ns() < end)
		for (volatile int i = 0; i < 20000; i++)
			continue;
}

static void do_sleep(arguments args)
{
	usleep((useconds_t)number(args[0]) * 1000);
}

static void do_touch(arguments args)
{
	size_t page = (size_t)getpagesize(), size = number(args[0]) * page;
	volatile char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		die("can't map that many pages", args[0]);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < size; offset += page)
		memory[offset] = 1;
	munmap((void *)memory, size);
}

static void do_affinity(arguments args)
{
	cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = { 0 };

	if (args[0]) {
		for (; *args; args++)
			CPU_SET_S(number(*args), sizeof(set), set);
		say_status(sched_setaffinity(0, sizeof(set), set));
	} else if (!failed(sched_getaffinity(0, sizeof(set), set))) {
		printf("%s:", label);
		for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
			if (CPU_ISSET_S(cpu, sizeof(set), set))
				printf(" %zu", cpu);
		putchar('\n');
	}
}

static void do_wait(arguments args)
{
	int status;

	(void)args;
	while (wait(&status) > 0)
		if (status)
			die("a child failed", label);
}

static void do_put(arguments args)
{
	int fd = open(args[0], O_WRONLY);

	if (failed(fd))
		return;
	say_status(write(fd, args[1], strlen(args[1])));
	close(fd);
}

static void do_user(arguments args)
{
	if (setuid((uid_t)number(args[0])) < 0)
		die("can't become this user", args[0]);
}

static void do_limit(arguments args)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = number(args[0]);
	say_status(setrlimit(RLIMIT_NOFILE, &limit));
}

/* Hands a name on across "exec". */
static void do_name(arguments args)
{
	event_named(args[0])->fd = (int)number(args[1]);
}

static const struct probe_verb process_verbs[] = {
	{ "spin", 1, do_spin },   { "sleep", 1, do_sleep },
	{ "touch", 1, do_touch }, { "affinity", 0, do_affinity },
	{ "wait", 0, do_wait },   { "put", 2, do_put },
	{ "user", 1, do_user },   { "limit", 1, do_limit },
	{ "name", 2, do_name },   { NULL, 0, NULL },
};

static const struct probe_verb *find_verb(const struct probe_verb *verb, const char *name)
{
	for (; verb->name; verb++)
		if (is(verb->name, name))
			return verb;
	return NULL;
}

static void run_command(const char *line)
{
	char *words[MAX_WORDS + 1] = { 0 }, *copy = strdupa(line);
	const struct probe_verb *verb;
	size_t count = 0;

	for (char *word = strtok(copy, " \t"); word && count < MAX_WORDS;
	     word = strtok(NULL, " \t"))
		words[count++] = word;
	if (!count || words[0][0] == '#')
		return;
	verb = find_verb(event_verbs, words[0]);
	if (!verb)
		verb = find_verb(process_verbs, words[0]);
	if (!verb || count <= verb->required)
		die("unknown or incomplete command", line);
	if (count == 1 || is(words[0], "try"))
		snprintf(label, sizeof(label), "%s", line);
	else
		snprintf(label, sizeof(label), "%s %s", words[0], words[1]);
	verb->run(words + 1);
}

static bool starts_with(const char *line, const char *start)
{
	return strncmp(line, start, strlen(start)) == 0;
}

static bool opens_block(const char *line)
{
	return is(line, "fork") || is(line, "thread") || starts_with(line, "repeat ");
}

static struct probe_block block_after(size_t head)
{
	for (size_t i = head, depth = 0; i < line_count; i++) {
		if (opens_block(lines[i]))
			depth++;
		else if (is(lines[i], "end"))
			depth--;
		if (depth == 0)
			return (struct probe_block){ .first = head + 1, .end = i };
	}
	die("no 'end'", lines[head]);
}

static void exec_self(struct probe_block rest)
{
	static char *argv[MAX_EVENTS + MAX_LINES + 2] = { "probe" };
	char **next = argv + 1;

	for (size_t i = 0; i < event_count; i++)
		if (asprintf(next++, "name %s %d", events[i].name, events[i].fd) < 0)
			die("out of memory", "exec");
	memcpy(next, lines + rest.first, (rest.end - rest.first) * sizeof(*next));
	execv("/proc/self/exe", argv);
	die("exec", strerror(errno));
}

static void *run_block(void *block);

static void run_nested(const char *head, struct probe_block *body)
{
	pthread_t thread;

	if (is(head, "fork")) {
		last_child = fork();
		if (last_child < 0)
			die(head, strerror(errno));
		if (!last_child) {
			run_block(body);
			exit(0);
		}
	} else if (is(head, "thread")) {
		if (pthread_create(&thread, NULL, run_block, body) || pthread_join(thread, NULL))
			die(head, "can't start");
	} else {
		for (uint64_t left = number(head + strlen("repeat ")); left; left--)
			run_block(body);
	}
}

static void *run_block(void *block)
{
	const struct probe_block *self = block;

	for (size_t i = self->first; i < self->end; i++) {
		if (opens_block(lines[i])) {
			struct probe_block body = block_after(i);

			run_nested(lines[i], &body);
			i = body.end;
		} else if (is(lines[i], "exec")) {
			exec_self((struct probe_block){ .first = i + 1, .end = self->end });
		} else if (starts_with(lines[i], "echo ")) {
			puts(lines[i] + strlen("echo "));
		} else {
			run_command(lines[i]);
		}
	}
	return NULL;
}

static void add_line(const char *line)
{
	if (line_count == MAX_LINES)
		die("too many commands", line);
	line += strspn(line, " \t");
	lines[line_count++] = strndup(line, strcspn(line, "\n"));
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t size = 0;

	/* Whole lines, so that a child neither repeats its parent's output nor cuts into it. */
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = 1; i < argc; i++)
		add_line(argv[i]);
	while (argc == 1 && getline(&line, &size, stdin) > 0)
		add_line(line);
	free(line);
	run_block(&(struct probe_block){ .first = 0, .end = line_count });
	return 0;
}
