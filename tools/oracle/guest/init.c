/*
 * The guest's first process. It runs /program with the words after "--" on the kernel's command
 * line, sends its output to the second serial port, and says on the console how it ended.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void mount_kernel_files(void)
{
	mkdir("/sys", 0755);
	mount("sysfs", "/sys", "sysfs", 0, NULL);
	mkdir("/proc", 0755);
	mount("proc", "/proc", "proc", 0, NULL);
}

/* The port is put in raw mode, or it would add a carriage return to each line. */
static void send_output_to_second_port(void)
{
	struct termios mode;

	mknod("/ttyS1", S_IFCHR | 0600, makedev(4, 65));
	dup2(open("/ttyS1", O_WRONLY | O_NOCTTY), STDOUT_FILENO);
	tcgetattr(STDOUT_FILENO, &mode);
	cfmakeraw(&mode);
	tcsetattr(STDOUT_FILENO, TCSANOW, &mode);
}

int main(int argc, char **argv)
{
	int status = -1;

	(void)argc;
	mount_kernel_files();
	send_output_to_second_port();
	if (fork() == 0) {
		execv("/program", argv);
		_exit(EXIT_FAILURE);
	}
	wait(&status);
	tcdrain(STDOUT_FILENO);
	if (status == 0)
		fprintf(stderr, "oracle: finished\n");
	else
		fprintf(stderr, "oracle: failed with wait status %#x\n", status);
	tcdrain(STDERR_FILENO);
	/* QEMU runs with -no-reboot, so this ends it. */
	return reboot(RB_AUTOBOOT);
}
