#include "emu/cpu/getcpu.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/zydis.h"
#include "emu/cpu/address_space.h"
#include "emu/cpu/instruction.h"

enum {
	MAX_VDSO_SIZE = 16 * X86_PAGE_SIZE,
	CACHE_LINE_SIZE = 64,
	STUB_ALIGNMENT = 16,

	OPCODE_PUSH_RBP = 0x55,
	OPCODE_MOVE_NUMBER = 0xb8, /* Plus the register. */
	CONDITION_SIGN = 8,
	CONDITION_NO_SIGN = 9,
};

/* The same contract as the vDSO's function. A signal must not make it fail. */
static const uint8_t stub[] = {
	0x5d,                         /* pop %rbp, which is left out if it was not pushed */
	0xb8, 0x35, 0x01, 0x00, 0x00, /* 1: mov $SYS_getcpu, %eax */
	0x0f, 0x05,                   /* syscall */
	0x83, 0xf8, 0xfc,             /* cmp $-EINTR, %eax */
	0x74, 0xf4,                   /* je 1b */
	0xc3,                         /* ret */
};

/* Where the vDSO's function starts its work, as an offset. */
struct vdso_site {
	uint64_t offset;
	bool has_pushed_rbp;
	bool is_patched;
};

static bool starts_with(const uint8_t *code, const char *bytes)
{
	return memcmp(code, bytes, strlen(bytes)) == 0;
}

/*
 * After its prologue, the function moves a small number into a register: the selector of the
 * segment whose limit is the CPU. That instruction is as long as a jump, and ends in the same
 * zeros.
 */
static bool find_vdso_site(const struct elf_image *vdso, struct vdso_site *ret)
{
	const size_t longest = 16;
	const Elf64_Sym *symbol = elf_find_dynamic_symbol(vdso, "__vdso_getcpu");
	const uint8_t *code = symbol ? elf_bytes(vdso, symbol->st_value, longest) : NULL;

	if (!code)
		return false;
	if (starts_with(code, "\xf3\x0f\x1e\xfa")) /* endbr64 */
		code += 4;
	ret->has_pushed_rbp = *code == OPCODE_PUSH_RBP;
	if (ret->has_pushed_rbp)
		code++;
	if (ret->has_pushed_rbp && starts_with(code, "\x48\x89\xe5")) /* mov %rsp, %rbp */
		code += 3;
	ret->offset = (uint64_t)(code - vdso->data);
	ret->is_patched = code[0] == OPCODE_JUMP;
	return (ret->is_patched || (code[0] & ~7) == OPCODE_MOVE_NUMBER) && code[3] == 0 &&
	       code[4] == 0 && ret->offset % CACHE_LINE_SIZE + JUMP_SIZE <= CACHE_LINE_SIZE;
}

/* The stub goes after the end of the ELF file, in the rest of its last page. */
static int patch_vdso(const struct address_space *space, uint64_t address,
		      const struct elf_image *vdso)
{
	const uint64_t end = vdso->header->e_shoff + vdso->section_count * sizeof(Elf64_Shdr);
	const uint64_t place = vdso->size - STUB_ALIGNMENT;
	struct vdso_site site;

	if (!find_vdso_site(vdso, &site) || place < end)
		return -ENOEXEC;
	if (site.is_patched)
		return 0;

	const uint64_t entry = site.has_pushed_rbp ? place : place + 1;
	const uint64_t distance = entry - (site.offset + JUMP_SIZE);
	const uint8_t jump[] = { OPCODE_JUMP, (uint8_t)distance, (uint8_t)(distance >> 8), 0 };
	const int r = address_space_write(space, address + place, stub, sizeof(stub));

	if (r < 0)
		return r;
	return address_space_write(space, address + site.offset, jump, sizeof(jump));
}

static int redirect_vdso(const struct address_space *space, const struct memory_mapping *mapping)
{
	const size_t size = (size_t)(mapping->range.end - mapping->range.start);

	if (size > MAX_VDSO_SIZE)
		return -ENOEXEC;

	AUTO_FREE uint8_t *copy = xcalloc(1, size);
	struct elf_image vdso;
	int r = address_space_read(space, mapping->range.start, copy, size);

	if (r < 0)
		return r;
	r = elf_image_view(&vdso, copy, size);
	if (r < 0)
		return r;
	return patch_vdso(space, mapping->range.start, &vdso);
}

/* Since 2.35, glibc's first branch goes on to the vDSO if the CPU in the rseq area is negative. */
static bool find_rseq_branch(const struct elf_image *image, const Elf64_Sym *function,
			     struct instruction *ret)
{
	const uint8_t *code = elf_bytes(image, function->st_value, function->st_size);

	for (size_t done = 0; code && done < function->st_size; done += ret->size) {
		if (!instruction_decode(code + done, function->st_size - done,
					function->st_value + done, ret) ||
		    instruction_ends_flow(ret) || ret->kind == INSTRUCTION_FIXED)
			return false;
		if (ret->kind == INSTRUCTION_BRANCH)
			return ret->size == SHORT_JUMP_SIZE &&
			       (ret->condition == CONDITION_SIGN ||
				ret->condition == CONDITION_NO_SIGN);
	}
	return false;
}

/* Its rseq area stays as it is: an allocator that relies on one needs the real CPU. */
static int skip_rseq(const struct address_space *space, const struct memory_mapping *mapping,
		     const struct elf_image *image, struct error *err)
{
	const Elf64_Sym *function = elf_find_function(image, "sched_getcpu");
	uint8_t present[SHORT_JUMP_SIZE];
	struct instruction branch;

	if (!function)
		return 0;
	if (zydis_load(err) < 0)
		return -ENOENT;
	if (!find_rseq_branch(image, function, &branch))
		return 0;

	const uint64_t offset =
		(uint64_t)(elf_bytes(image, branch.address, branch.size) - image->data);
	const uint64_t address = mapping->range.start + offset - mapping->offset;
	const uint8_t always = OPCODE_SHORT_JUMP;
	const uint8_t nowhere = 0;

	/* It differs if it was patched before, or holds a breakpoint. */
	if (!range_has(mapping->range, address) ||
	    address_space_read(space, address, present, sizeof(present)) < 0 ||
	    memcmp(present, branch.bytes, sizeof(present)) != 0)
		return 0;

	const int r = branch.condition == CONDITION_SIGN
			      ? address_space_write(space, address, &always, 1)
			      : address_space_write(space, address + 1, &nowhere, 1);

	return r < 0 ? error_set(err, r, "can't write to its code: %s", strerror(-r)) : 0;
}

static int redirect_file(const struct address_space *space, const struct memory_mapping *mapping,
			 struct error *err)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/root%s", space->thread, mapping->path);
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct elf_image image;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || status.st_ino != mapping->inode ||
	    elf_image_open(&image, fd) < 0)
		return 0;

	const int r = skip_rseq(space, mapping, &image, err);

	elf_image_close(&image);
	return r;
}

/* The code of the C library. A static program, which comes first, has it inside. */
static const struct memory_mapping *find_c_library(const struct address_space *space)
{
	const struct memory_mapping *first = NULL;

	VEC_EACH(mapping, &space->mappings) {
		if (!mapping->is_executable || !mapping->is_private || mapping->inode == 0)
			continue;
		if (strstr(mapping->path, "/libc.so."))
			return mapping;
		if (!first)
			first = mapping;
	}
	return first;
}

int getcpu_redirect(pid_t thread, struct error *err)
{
	AUTO_ADDRESS_SPACE struct address_space space = ADDRESS_SPACE_OF(thread);
	int r = address_space_list(&space);

	if (r == 0)
		r = address_space_open_memory(&space);
	VEC_EACH(mapping, &space.mappings)
		if (r == 0 && streq(mapping->path, "[vdso]"))
			r = redirect_vdso(&space, mapping);
	if (r == -ENOEXEC)
		return error_set(err, r, "pmufs does not know the code of this kernel's vDSO");
	if (r < 0)
		return error_set(err, r, "can't write to its code: %s", strerror(-r));

	const struct memory_mapping *library = find_c_library(&space);

	return library ? redirect_file(&space, library, err) : 0;
}
