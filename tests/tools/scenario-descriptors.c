/* Scenarios about an event's descriptor, and about the program's own files and memory. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/io_uring.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "scenario.h"

enum {
	HIGH_NUMBER = 600,
	ROUNDS = 20000,
};

static void play_numbers(const char *argument)
{
	(void)argument;
	MUST(syscall(SYS_close_range, 3, ~0U, 0));
	for (int i = 0; i < 4; i++)
		MUST(open("/dev/null", O_RDONLY));
	close(4);

	const int in_the_gap = open_cycles();
	const int after_the_files = open_cycles();

	printf("%d %d\n", in_the_gap, after_the_files);
}

static int copy_through_socket(int fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control, .msg_controllen = sizeof(control) };
	int ends[2];

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	MUST(sendmsg(ends[0], &message, 0));
	MUST(recvmsg(ends[1], &message, 0));
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

static void *map_part(int ring, size_t size, off_t offset)
{
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);

	must(address == MAP_FAILED ? -1 : 0, "mmap");
	return address;
}

static uint64_t count_through_io_uring(int fd)
{
	struct io_uring_params shape = { 0 };
	const int ring = (int)MUST(syscall(SYS_io_uring_setup, 1, &shape));
	char *queue = map_part(ring, shape.sq_off.array + sizeof(uint32_t), IORING_OFF_SQ_RING);
	struct io_uring_sqe *entry = map_part(ring, sizeof(*entry), IORING_OFF_SQES);
	uint64_t count = 0;

	*entry = (struct io_uring_sqe){ .opcode = IORING_OP_READ,
					.fd = fd,
					.off = UINT64_MAX,
					.addr = (uintptr_t)&count,
					.len = sizeof(count) };
	__atomic_store_n((uint32_t *)(queue + shape.sq_off.tail), 1, __ATOMIC_RELEASE);
	MUST(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0));
	return count;
}

static int stopped_counter(void)
{
	const int fd = open_cycles();

	spin_ms(5);
	MUST(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	printf("original %" PRIu64 "\n", count_of(fd));
	return fd;
}

static void play_copies(const char *argument)
{
	const int fd = stopped_counter();
	const long self = MUST(syscall(SYS_pidfd_open, getpid(), 0));
	uint64_t count = 0;

	(void)argument;
	printf("dup2-low %" PRIu64 "\n", count_of((int)MUST(dup2(fd, STDIN_FILENO))));
	printf("dup2-high %" PRIu64 "\n", count_of((int)MUST(dup2(fd, HIGH_NUMBER))));
	printf("SCM_RIGHTS %" PRIu64 "\n", count_of(copy_through_socket(fd)));
	printf("pidfd_getfd %" PRIu64 "\n",
	       count_of((int)MUST(syscall(SYS_pidfd_getfd, self, fd, 0))));
	MUST(readv(fd, &(struct iovec){ .iov_base = &count, .iov_len = sizeof(count) }, 1));
	printf("readv %" PRIu64 "\n", count);
}

static void play_io_uring(const char *argument)
{
	(void)argument;
	printf("io_uring %" PRIu64 "\n", count_through_io_uring(stopped_counter()));
}

static void play_own_files(const char *argument)
{
	const int fd = (int)MUST(dup2((int)MUST(open("/proc/self/exe", O_RDONLY)), HIGH_NUMBER));
	char byte;

	(void)argument;
	open_cycles();
	start_interruptions(200);
	for (int round = 0; round < ROUNDS; round++) {
		MUST(read(fd, &byte, 1));
		MUST(close((int)MUST(dup(fd))));
		MUST(close((int)MUST(fcntl(fd, F_DUPFD, HIGH_NUMBER))));
		munmap(mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0), 1);
	}
	puts("no call failed");
}

static void play_interrupted_reads(const char *argument)
{
	const int fd = open_cycles();

	(void)argument;
	start_interruptions(200);
	for (int round = 0; round < ROUNDS / 4; round++)
		count_of(fd);
	puts("no read failed");
}

/* Once a call has failed, its buffer is the program's again. */
static void play_late_writes(const char *argument)
{
	static volatile unsigned long mask[16];
	const unsigned long mark = 0xdeadbeef;
	unsigned long other[16];
	int late = 0;

	(void)argument;
	start_interruptions(400);
	for (int round = 0; round < ROUNDS / 10; round++) {
		if (syscall(SYS_sched_getaffinity, 0, sizeof(mask), mask) >= 0)
			continue;
		mask[0] = mark;
		syscall(SYS_sched_getaffinity, 0, sizeof(other), other);
		if (mask[0] != mark)
			late++;
	}
	printf("%d late writes\n", late);
}

static void *fill_pages(void *data)
{
	const int faults = *(int *)data;
	const uint64_t page_size = (uint64_t)getpagesize();
	struct uffd_msg fault;
	cpu_set_t cpus;

	while (read(faults, &fault, sizeof(fault)) > 0) {
		struct uffdio_zeropage fill = {
			.range = { .start = fault.arg.pagefault.address & ~(page_size - 1),
				   .len = page_size },
		};

		MUST(sched_getaffinity(0, sizeof(cpus), &cpus));
		close(open_cycles());
		MUST(ioctl(faults, UFFDIO_ZEROPAGE, &fill));
	}
	return NULL;
}

/* Each call gets a page that a thread fills only after it has made trapped calls of its own. */
static void play_lazy_pages(const char *argument)
{
	static int faults;
	const size_t page = (size_t)getpagesize();
	char *pages =
		mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = { .range = { .start = (uintptr_t)pages, .len = 4 * page },
					 .mode = UFFDIO_REGISTER_MODE_MISSING };
	const int fd = open_cycles();
	pthread_t filler;

	(void)argument;
	faults = (int)MUST(syscall(SYS_userfaultfd, 0));
	MUST(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	MUST(ioctl(faults, UFFDIO_REGISTER, &range));
	pthread_create(&filler, NULL, fill_pages, &faults);
	MUST(read(fd, pages, sizeof(uint64_t)));
	MUST(ioctl(fd, PERF_EVENT_IOC_ID, pages + page));
	MUST(sched_getaffinity(0, page, (cpu_set_t *)(pages + 2 * page)));
	/* An attr that is all zero asks for cycles. */
	MUST(syscall(SYS_perf_event_open, pages + 3 * page, 0, -1, -1, 0));
	puts("all calls returned");
}

const struct scenario descriptor_scenarios[] = {
	{ .name = "numbers", .play = play_numbers },
	{ .name = "copies", .play = play_copies },
	{ .name = "io_uring", .play = play_io_uring },
	{ .name = "own-files", .play = play_own_files },
	{ .name = "interrupted-reads", .play = play_interrupted_reads },
	{ .name = "late-writes", .play = play_late_writes },
	{ .name = "lazy-pages", .play = play_lazy_pages },
	{ 0 },
};
