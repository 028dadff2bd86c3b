/* Turns KEY=VALUE words into a call of perf_event_open. */
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

enum {
	FLAGS_OFFSET = 40,
	DEFAULT_SIZE = 128,
	/* A multiple of every page size, and more than any attr that a kernel reads. */
	AREA = 65536,
};

struct probe_request {
	union {
		struct perf_event_attr attr;
		uint8_t bytes[AREA];
	};
	pid_t pid;
	int cpu, group;
	unsigned long flags;
	uint64_t extended_type;
	const char *memory;
};

/* By offset, since the installed headers may be older than the kernel. */
static const struct probe_member {
	const char *name;
	size_t offset, size;
} members[] = {
	{ "type", 0, 4 },
	{ "size", 4, 4 },
	{ "config", 8, 8 },
	{ "sample_period", 16, 8 },
	{ "sample_freq", 16, 8 },
	{ "sample_type", 24, 8 },
	{ "read_format", 32, 8 },
	{ "wakeup_events", 48, 4 },
	{ "bp_type", 52, 4 },
	{ "config1", 56, 8 },
	{ "config2", 64, 8 },
	{ "branch_sample_type", 72, 8 },
	{ "sample_regs_user", 80, 8 },
	{ "sample_stack_user", 88, 4 },
	{ "clockid", 92, 4 },
	{ "sample_regs_intr", 96, 8 },
	{ "aux_watermark", 104, 4 },
	{ "sample_max_stack", 108, 2 },
	{ "aux_sample_size", 112, 4 },
	{ "sig_data", 120, 8 },
	{ "config3", 128, 8 },
	{ "config4", 136, 8 },
};

/* The bit fields, a name for each bit. */
static const char *const bits[] = {
	"disabled",
	"inherit",
	"pinned",
	"exclusive",
	"exclude_user",
	"exclude_kernel",
	"exclude_hv",
	"exclude_idle",
	"mmap",
	"comm",
	"freq",
	"inherit_stat",
	"enable_on_exec",
	"task",
	"watermark",
	"precise_ip",
	"precise_ip",
	"mmap_data",
	"sample_id_all",
	"exclude_host",
	"exclude_guest",
	"exclude_callchain_kernel",
	"exclude_callchain_user",
	"mmap2",
	"comm_exec",
	"use_clockid",
	"context_switch",
	"write_backward",
	"namespaces",
	"ksymbol",
	"bpf_event",
	"aux_output",
	"cgroup",
	"text_poke",
	"build_id",
	"inherit_thread",
	"remove_on_exec",
	"sigtrap",
};

static uint32_t pmu_type(const char *name)
{
	char path[512], text[32];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", name);
	file = fopen(path, "re");
	if (!file || fscanf(file, "%31s", text) != 1)
		die("no such PMU", name);
	fclose(file);
	return (uint32_t)number(text);
}

static void store_member(uint8_t *attr, const struct probe_member *member, uint64_t value)
{
	const char *low_bytes = (const char *)&value;

	if (BYTE_ORDER == BIG_ENDIAN)
		low_bytes += sizeof(value) - member->size;
	memcpy(attr + member->offset, low_bytes, member->size);
}

static void set_bit(uint8_t *attr, size_t bit)
{
	size_t shift = bit % 8;

	if (BYTE_ORDER == BIG_ENDIAN)
		shift = 7 - shift;
	attr[FLAGS_OFFSET + bit / 8] |= (uint8_t)(1 << shift);
}

static void set_member(struct probe_request *request, const char *name, uint64_t value)
{
	for (const struct probe_member *member = members; member < members + LENGTH(members);
	     member++) {
		if (!is(member->name, name))
			continue;
		store_member(request->bytes, member, value);
		return;
	}
	if (is(name, "precise_ip")) {
		request->attr.precise_ip = value & 3;
		return;
	}
	for (size_t bit = 0; bit < LENGTH(bits); bit++) {
		if (!is(bits[bit], name))
			continue;
		if (value & 1)
			set_bit(request->bytes, bit);
		return;
	}
	die("unknown key", name);
}

static void set_key(struct probe_request *request, const char *key, const char *value)
{
	if (is(key, "pmu"))
		request->attr.type = pmu_type(value);
	else if (is(key, "extended"))
		request->extended_type = pmu_type(value);
	else if (is(key, "pid") && is(value, "child"))
		request->pid = last_child;
	else if (is(key, "pid"))
		request->pid = (pid_t)number(value);
	else if (is(key, "cpu"))
		request->cpu = (int)number(value);
	else if (is(key, "group"))
		request->group = event_named(value)->fd;
	else if (is(key, "flags"))
		request->flags = number(value);
	else if (is(key, "memory"))
		request->memory = value;
	else if (strncmp(key, "byte.", 5) == 0)
		request->bytes[number(key + 5) % AREA] = (uint8_t)number(value);
	else
		set_member(request, key, number(value));
}

/* Copies the attr to @area, which an unreadable one follows, and returns its address. */
static uint8_t *place_attr(const struct probe_request *request, uint8_t *area)
{
	size_t size = AREA;

	if (request->memory && is(request->memory, "null"))
		return NULL;
	if (request->memory && !is(request->memory, "readonly"))
		size = number(request->memory) % AREA;
	mprotect(area, AREA, PROT_READ | PROT_WRITE);
	memcpy(area + AREA - size, request->bytes, size);
	if (request->memory && is(request->memory, "readonly"))
		mprotect(area, AREA, PROT_READ);
	return area + AREA - size;
}

int open_request(arguments args)
{
	struct probe_request request = { .attr.size = DEFAULT_SIZE, .cpu = -1, .group = -1 };
	uint8_t *area = mmap(NULL, 2 * AREA, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *attr;
	uint32_t size;
	long fd;

	if (area == MAP_FAILED)
		die("mmap", strerror(errno));
	for (; *args; args++) {
		char *value = *args;
		const char *key = strsep(&value, "=");

		if (!value)
			value = "1";
		set_key(&request, key, value);
		if (is(key, "config3"))
			request.attr.size = DEFAULT_SIZE + 8;
	}
	request.attr.config |= request.extended_type << 32;
	attr = place_attr(&request, area);
	fd = syscall(SYS_perf_event_open, attr, request.pid, request.cpu, request.group,
		     request.flags);
	if (fd < 0 && errno == E2BIG && attr) {
		memcpy(&size, attr + offsetof(struct perf_event_attr, size), sizeof(size));
		say("E2BIG size=%u", size);
	} else {
		failed(fd);
	}
	munmap(area, 2 * AREA);
	return (int)fd;
}
