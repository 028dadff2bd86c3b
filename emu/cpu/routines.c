#include "emu/cpu/routines.h"

#ifdef __x86_64__

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define STRING(text) #text

/* The code is data to pmufs, which only copies it. */
#define ROUTINE(name, body)                                                        \
	__asm__(".pushsection .rodata\n" #name "_start:\n" body #name "_end:\n"    \
		".popsection\n");                                                  \
	extern const uint8_t name##_start[] __attribute__((visibility("hidden"))); \
	extern const uint8_t name##_end[] __attribute__((visibility("hidden")))

#define CODE_OF(name)                    \
	((struct routine){ name##_start, \
			   (size_t)((uintptr_t)name##_end - (uintptr_t)name##_start) })

/* clang-format off */
#define VALUE(name) STRING(name)

/* It changes no flag, and of the registers only rax, rcx, rdi and r11. */
#define MARKED_CALL(mark) \
	"	movabs $" VALUE(mark) ", %rdi\n" \
	"9:	mov $" VALUE(SYS_getpid) ", %eax\n" \
	"	syscall\n" \
	"	lea " VALUE(EINTR) "(%rax), %rcx\n" \
	"	jrcxz 9b\n"

#define RETURN "	ret $" VALUE(RED_ZONE_SIZE) "\n"

/* With an address in rdi and a size in rsi. */
#define MAP_AREA(flags) \
	"	mov $(" VALUE(PROT_READ | PROT_EXEC) "), %edx\n" \
	"	mov $(" VALUE(MAP_PRIVATE | MAP_ANONYMOUS | flags) "), %r10d\n" \
	"	mov $-1, %r8\n" \
	"	mov $0, %r9d\n" \
	"	mov $" VALUE(SYS_mmap) ", %eax\n" \
	"	syscall\n"

/* The real instruction runs first: pmufs needs its result, and a program may want its barrier. */
ROUTINE(pmufs_cpuid,
	"	push %rdi; push %rsi; push %r8; push %r9; push %r10; push %r11\n"
	"	lea -16(%rsp), %rsp\n"
	"	mov %eax, %esi\n"
	"	mov %ecx, %r9d\n"
	"	cpuid\n"
	"	mov %eax, (%rsp); mov %ebx, 4(%rsp); mov %ecx, 8(%rsp); mov %edx, 12(%rsp)\n"
	"	mov %esi, %edx\n"
	"	mov %rsp, %rsi\n"
	"	mov (%rsp), %r10\n"
	"	mov 8(%rsp), %r8\n"
	MARKED_CALL(MARK_CPUID)
	"	mov (%rsp), %eax; mov 4(%rsp), %ebx; mov 8(%rsp), %ecx; mov 12(%rsp), %edx\n"
	"	lea 16(%rsp), %rsp\n"
	"	pop %r11; pop %r10; pop %r9; pop %r8; pop %rsi; pop %rdi\n"
	RETURN);

ROUTINE(pmufs_rdpmc,
	"	push %rdi; push %rsi; push %r11; push %rcx\n"
	"	lea -8(%rsp), %rsp\n"
	"	mov %rsp, %rsi\n"
	"	mov %ecx, %edx\n"
	MARKED_CALL(MARK_RDPMC)
	"	mov %rax, %rcx\n"
	"	mov (%rsp), %eax; mov 4(%rsp), %edx\n"
	"	jrcxz 1f\n"
	"	mov 8(%rsp), %rcx\n"
	"	rdpmc\n"
	"1:	lea 8(%rsp), %rsp\n"
	"	pop %rcx; pop %r11; pop %rsi; pop %rdi\n"
	RETURN);

ROUTINE(pmufs_mmap,
	"	cmp $" VALUE(SYS_mmap) ", %eax\n"
	"	syscall\n"
	"	jne 3f\n"
	"	test %rax, %rax\n"
	"	js 3f\n"
	"	test $" VALUE(PROT_EXEC) ", %dl\n"
	"	jz 3f\n"
	"	mov %r10d, %ecx\n"
	"	and $(" VALUE(MAP_SHARED | MAP_PRIVATE | MAP_ANONYMOUS) "), %ecx\n"
	"	cmp $" VALUE(MAP_PRIVATE) ", %ecx\n"
	"	jne 3f\n"

	"	push %rax; push %rdi; push %rsi; push %rdx; push %r10\n"
	"	mov %rsi, %r10\n"
	"	mov %rax, %rsi\n"
	"	xor %edx, %edx\n"
	"1:\n"
	MARKED_CALL(MARK_LIBRARY)
	"	test %rax, %rax\n"
	"	js 2f\n"
	"	btr $" VALUE(AREA_WANTED_BIT) ", %rax\n"
	"	jnc 2f\n"

	"	push %rsi; push %r8; push %r9; push %r10\n"
	"	mov %rax, %rdi\n"
	"	and $-4096, %rdi\n"
	"	mov %eax, %esi\n"
	"	and $4095, %esi\n"
	"	shl $12, %esi\n"
	MAP_AREA(0)
	"	pop %r10; pop %r9; pop %r8; pop %rsi\n"
	"	mov %rax, %rdx\n"
	"	jmp 1b\n"

	"2:	pop %r10; pop %rdx; pop %rsi; pop %rdi; pop %rax\n"
	"3:\n"
	RETURN);

ROUTINE(pmufs_map_area,
	"1:	lea -" VALUE(RED_ZONE_SIZE) "(%rsp), %rsp\n"
	"	push %rdi; push %rsi; push %rdx; push %r8; push %r9; push %r10\n"
	"	mov 2f(%rip), %rdi\n"
	"	mov 3f(%rip), %rsi\n"
	MAP_AREA(MAP_FIXED_NOREPLACE)
	"	pop %r10; pop %r9; pop %r8; pop %rdx; pop %rsi; pop %rdi\n"
	"	lea " VALUE(RED_ZONE_SIZE) "(%rsp), %rsp\n"
	"	mov $" VALUE(SYS_arch_prctl) ", %eax\n"
	/* The program's own SYSCALL is the two bytes before this code. */
	"	jmp 1b - 2\n"
	"2:	.quad 0\n"
	"3:	.quad 0\n");
/* clang-format on */

struct routine routine_for(enum instruction_kind kind)
{
	if (kind == INSTRUCTION_CPUID)
		return CODE_OF(pmufs_cpuid);
	if (kind == INSTRUCTION_RDPMC)
		return CODE_OF(pmufs_rdpmc);
	return CODE_OF(pmufs_mmap);
}

struct routine routine_to_map_area(void)
{
	return CODE_OF(pmufs_map_area);
}

bool routines_exist(void)
{
	return true;
}

#else

struct routine routine_for(enum instruction_kind kind)
{
	(void)kind;
	abort();
}

struct routine routine_to_map_area(void)
{
	abort();
}

bool routines_exist(void)
{
	return false;
}

#endif
