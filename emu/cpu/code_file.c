#include "emu/cpu/code_file.h"

#include "base/text.h"
#include "base/zydis.h"
#include "emu/cpu/truncation.h"

enum {
	CPUID_LAST_BYTE = 0xa2,
	RDPMC_LAST_BYTE = 0x33,
	/* A call's number is loaded at most this many instructions before the call. */
	MAX_CALL_SETUP = 8,
};

/* mov $9, %eax */
static const uint8_t load_mmap_number[] = { 0xb8, 0x09, 0x00, 0x00, 0x00 };

const char *site_name(enum instruction_kind kind)
{
	if (kind == INSTRUCTION_CPUID)
		return "CPUID";
	return kind == INSTRUCTION_RDPMC ? "RDPMC" : "mmap";
}

/* Finding the bytes that may be a site. Most of them are parts of other instructions. */

static void find_pairs(const uint8_t *bytes, struct address_range range, uint8_t last_byte,
		       struct addresses *found)
{
	const uint8_t *const end = bytes + (range.end - range.start);

	for (const uint8_t *at = bytes + 1; at < end; at++) {
		at = memchr(at, last_byte, (size_t)(end - at));
		if (!at)
			return;
		if (at[-1] == OPCODE_ESCAPE)
			VEC_PUSH(found, range.start + (uint64_t)(at - 1 - bytes));
	}
}

static void find_mmap_numbers(const uint8_t *bytes, struct address_range range,
			      struct addresses *found)
{
	const uint8_t *const end = bytes + (range.end - range.start);

	for (const uint8_t *at = bytes; at < end; at++) {
		at = memmem(at, (size_t)(end - at), load_mmap_number, sizeof(load_mmap_number));
		if (!at)
			return;
		VEC_PUSH(found, range.start + (uint64_t)(at - bytes));
	}
}

static void search_range(const struct elf_image *image, enum scan_goal goal,
			 struct address_range range, struct addresses *found)
{
	const uint8_t *bytes = elf_bytes(image, range.start, range.end - range.start);

	if (!bytes)
		return;
	if (goal == FIND_MMAP_CALLS) {
		find_mmap_numbers(bytes, range, found);
		return;
	}
	find_pairs(bytes, range, CPUID_LAST_BYTE, found);
	find_pairs(bytes, range, RDPMC_LAST_BYTE, found);
}

static int compare_addresses(const void *a, const void *b)
{
	const uint64_t first = *(const uint64_t *)a;
	const uint64_t second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* Some linkers put constants in the same segment as code, so the sections are searched. */
static void find_candidates(const struct elf_image *image, enum scan_goal goal,
			    struct address_range code, struct addresses *found)
{
	if (image->section_count == 0)
		search_range(image, goal, code, found);
	for (size_t i = 0; i < image->section_count; i++) {
		const Elf64_Shdr *section = &image->sections[i];
		const struct address_range range = { section->sh_addr,
						     section->sh_addr + section->sh_size };

		if ((section->sh_flags & SHF_EXECINSTR) && range_has(code, range.start))
			search_range(image, goal, range, found);
	}
	VEC_SORT(found, compare_addresses);
}

/* Planning a detour for each that is one. */

static void leave(struct code_segment *segment, uint64_t address, enum instruction_kind kind,
		  const char *why)
{
	VEC_PUSH(&segment->left, (struct left_site){ address, kind, why });
}

static void leave_undecoded(const struct flow *flow, struct code_segment *segment, uint64_t address,
			    const char *why)
{
	const uint8_t last_byte = elf_bytes(flow->image, address, 2)[1];

	leave(segment, address,
	      last_byte == CPUID_LAST_BYTE ? INSTRUCTION_CPUID : INSTRUCTION_RDPMC, why);
}

static void plan(const struct flow *flow, const struct function_flow *function, size_t index,
		 struct code_segment *segment)
{
	const struct instruction *site = &function->instructions.at[index];
	const char *why = "the loader rewrites this file's code";

	if (!elf_has_text_relocations(flow->image))
		why = detour_plan(flow, function, index, &segment->detours);
	if (why)
		leave(segment, site->address, site->kind, why);
}

/* The number of the instruction that holds @address; their count if none does. */
static size_t instruction_at(const struct function_flow *function, uint64_t address)
{
	size_t index = 0;

	while (index < function->instructions.n &&
	       instruction_end(&function->instructions.at[index]) <= address)
		index++;
	return index;
}

static void plan_pair(const struct flow *flow, uint64_t address, struct code_segment *segment)
{
	const struct function_flow *function = flow_function(flow, address);

	if (!function) {
		if (flow_suggests_code(flow, address))
			leave_undecoded(flow, segment, address,
					"no symbol or unwind table shows that it is code");
		return;
	}

	const size_t index = instruction_at(function, address);

	if (index == function->instructions.n)
		leave_undecoded(flow, segment, address, "its function can't be decoded");
	else if (function->instructions.at[index].kind == INSTRUCTION_CPUID ||
		 function->instructions.at[index].kind == INSTRUCTION_RDPMC)
		plan(flow, function, index, segment);
}

static void plan_mmap(const struct flow *flow, uint64_t address, struct code_segment *segment)
{
	const struct function_flow *function = flow_function(flow, address);

	if (!function)
		return;

	const struct instructions *all = &function->instructions;
	const size_t first = instruction_at(function, address);

	if (first == all->n || all->at[first].address != address)
		return;
	for (size_t i = first; i < MIN(all->n, first + MAX_CALL_SETUP); i++) {
		if (all->at[i].kind == INSTRUCTION_SYSCALL)
			plan(flow, function, i, segment);
		if (all->at[i].kind != INSTRUCTION_PLAIN)
			return;
	}
}

static struct address_range find_spare(const struct elf_image *image, const Elf64_Phdr *header)
{
	const uint64_t end = header->p_vaddr + header->p_filesz;
	const struct address_range spare = { end, page_end(end) };

	for (size_t i = 0; i < image->segment_count; i++) {
		const Elf64_Phdr *other = &image->segments[i];

		if (other->p_type == PT_LOAD && other->p_vaddr < spare.end &&
		    other->p_vaddr + other->p_memsz > spare.start)
			return (struct address_range){ end, end };
	}
	return spare;
}

static void scan_segment(const struct elf_image *image, const Elf64_Phdr *header,
			 struct code_file *file)
{
	struct code_segment segment = {
		.offset = header->p_offset,
		.code = { header->p_vaddr, header->p_vaddr + header->p_filesz },
		.spare = find_spare(image, header),
	};
	AUTO_VEC struct addresses candidates = { 0 };
	struct error ignored;
	struct flow flow;

	if (segment.code.end <= segment.code.start ||
	    !elf_bytes(image, header->p_vaddr, header->p_filesz))
		return;
	find_candidates(image, file->goal, segment.code, &candidates);
	if (candidates.n == 0)
		return;
	if (zydis_load(&ignored) < 0) {
		file->lacks_decoder = true;
		return;
	}

	flow_study(&flow, image, segment.code, &candidates);
	VEC_EACH(address, &candidates) {
		if (VEC_HAS(&flow.lookalikes, *address))
			continue;
		if (file->goal == FIND_MMAP_CALLS)
			plan_mmap(&flow, *address, &segment);
		else
			plan_pair(&flow, *address, &segment);
	}
	flow_free(&flow);
	if (segment.detours.n > 0 || segment.left.n > 0)
		VEC_PUSH(&file->segments, segment);
}

static enum code_role role_of(const struct elf_image *image)
{
	const char *soname = elf_soname(image);
	/* glibc's loader and musl's both have this for debuggers. */
	const Elf64_Sym *hook = elf_find_dynamic_symbol(image, "_dl_debug_state");

	if (hook && hook->st_shndx != SHN_UNDEF && !elf_find_segment(image, PT_INTERP))
		return CODE_LOADER;
	if (soname && streq(soname, "libc.so.6"))
		return CODE_GLIBC;
	return CODE_OTHER;
}

static void scan_image(const struct elf_image *image, struct code_file *file)
{
	file->role = role_of(image);
	/* glibc asks the CPU only to tune itself, and it runs on the real one. */
	if (file->role != CODE_OTHER && file->goal == FIND_INSTRUCTIONS)
		return;
	file->calls_dlopen = image->section_count == 0 ||
			     elf_find_dynamic_symbol(image, "dlopen") ||
			     elf_find_dynamic_symbol(image, "dlmopen");
	for (size_t i = 0; i < image->segment_count; i++)
		if (image->segments[i].p_type == PT_LOAD && (image->segments[i].p_flags & PF_X))
			scan_segment(image, &image->segments[i], file);
}

struct file_scan {
	int fd;
	struct elf_image image;
	struct code_file *file;
	int result;
};

static void open_and_scan(void *data)
{
	struct file_scan *scan = data;

	scan->result = elf_image_open(&scan->image, scan->fd);
	if (scan->result == 0)
		scan_image(&scan->image, scan->file);
}

int code_file_scan(int fd, enum scan_goal goal, struct code_file *ret)
{
	struct file_scan scan = { .fd = fd, .file = ret };

	*ret = (struct code_file){ .goal = goal };
	if (!survive_truncation(open_and_scan, &scan)) {
		code_file_free(ret);
		scan.result = -EIO;
	}
	elf_image_close(&scan.image);
	return scan.result == -ENOEXEC ? 0 : scan.result;
}

void code_file_free(struct code_file *file)
{
	VEC_EACH(segment, &file->segments) {
		free(segment->detours.at);
		free(segment->left.at);
	}
	free(file->segments.at);
}
