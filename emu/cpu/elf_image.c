#include "emu/cpu/elf_image.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/text.h"

static const void *bytes_at(const struct elf_image *image, uint64_t offset, uint64_t size)
{
	if (offset > image->size || size > image->size - offset)
		return NULL;
	return image->data + offset;
}

/* Each table of a 64-bit file is aligned to eight bytes. */
static const void *table_at(const struct elf_image *image, uint64_t offset, uint64_t size)
{
	if (offset % sizeof(uint64_t) != 0)
		return NULL;
	return bytes_at(image, offset, size);
}

static bool is_x86_64(const Elf64_Ehdr *header)
{
	return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_machine == EM_X86_64 &&
	       (header->e_type == ET_EXEC || header->e_type == ET_DYN);
}

int elf_image_view(struct elf_image *image, const void *data, size_t size)
{
	const Elf64_Ehdr *header = data;

	*image = (struct elf_image){ .data = data, .size = size, .header = header };
	if (size < sizeof(*header))
		return -ENOEXEC;
	image->segments = table_at(image, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
	image->sections = table_at(image, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
	if (!is_x86_64(header) || !image->segments)
		return -ENOEXEC;
	image->segment_count = header->e_phnum;
	if (image->sections)
		image->section_count = header->e_shnum;
	return 0;
}

int elf_image_open(struct elf_image *image, int fd)
{
	struct stat status;

	*image = (struct elf_image){ 0 };
	if (fstat(fd, &status) < 0)
		return -errno;
	if ((size_t)status.st_size < sizeof(Elf64_Ehdr))
		return -ENOEXEC;

	const void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return -errno;

	const int r = elf_image_view(image, data, (size_t)status.st_size);

	if (r < 0)
		elf_image_close(image);
	return r;
}

void elf_image_close(struct elf_image *image)
{
	if (image->data)
		munmap((void *)image->data, image->size);
	*image = (struct elf_image){ 0 };
}

static const Elf64_Phdr *segment_at(const struct elf_image *image, uint64_t address)
{
	for (size_t i = 0; i < image->segment_count; i++) {
		const Elf64_Phdr *segment = &image->segments[i];

		if (segment->p_type == PT_LOAD && address >= segment->p_vaddr &&
		    address - segment->p_vaddr < segment->p_filesz &&
		    bytes_at(image, segment->p_offset, segment->p_filesz))
			return segment;
	}
	return NULL;
}

const uint8_t *elf_bytes(const struct elf_image *image, uint64_t address, uint64_t size)
{
	const Elf64_Phdr *segment = segment_at(image, address);

	if (!segment || size > segment->p_filesz - (address - segment->p_vaddr))
		return NULL;
	return image->data + segment->p_offset + (address - segment->p_vaddr);
}

bool elf_read(const struct elf_image *image, uint64_t address, void *data, size_t size)
{
	const uint8_t *bytes = elf_bytes(image, address, size);

	if (bytes)
		memcpy(data, bytes, size);
	return bytes != NULL;
}

struct address_range elf_rest_of_segment(const struct elf_image *image, uint64_t address)
{
	const Elf64_Phdr *segment = segment_at(image, address);

	if (!segment)
		return (struct address_range){ address, address };
	return (struct address_range){ address, segment->p_vaddr + segment->p_filesz };
}

const Elf64_Phdr *elf_find_segment(const struct elf_image *image, uint32_t type)
{
	for (size_t i = 0; i < image->segment_count; i++)
		if (image->segments[i].p_type == type)
			return &image->segments[i];
	return NULL;
}

/* Whether the table of strings in the section numbered @table has @name at @offset. */
static bool has_name(const struct elf_image *image, size_t table, uint32_t offset, const char *name)
{
	if (table >= image->section_count)
		return false;

	const size_t size = strlen(name) + 1;
	const char *found = bytes_at(image, image->sections[table].sh_offset + offset, size);

	return found && memcmp(found, name, size) == 0;
}

const Elf64_Shdr *elf_find_section(const struct elf_image *image, const char *name)
{
	for (size_t i = 0; i < image->section_count; i++)
		if (has_name(image, image->header->e_shstrndx, image->sections[i].sh_name, name))
			return &image->sections[i];
	return NULL;
}

const Elf64_Sym *elf_symbols(const struct elf_image *image, const Elf64_Shdr *section,
			     size_t *count)
{
	const Elf64_Sym *symbols = table_at(image, section->sh_offset, section->sh_size);

	*count = 0;
	if (symbols && (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM))
		*count = section->sh_size / sizeof(*symbols);
	return symbols;
}

const Elf64_Rela *elf_relocations(const struct elf_image *image, const Elf64_Shdr *section,
				  size_t *count)
{
	const Elf64_Rela *relocations = table_at(image, section->sh_offset, section->sh_size);

	*count = 0;
	if (relocations && section->sh_type == SHT_RELA)
		*count = section->sh_size / sizeof(*relocations);
	return relocations;
}

static const Elf64_Sym *find_symbol(const struct elf_image *image, const char *table,
				    const char *name)
{
	const Elf64_Shdr *section = elf_find_section(image, table);
	size_t count;

	if (!section)
		return NULL;

	const Elf64_Sym *symbols = elf_symbols(image, section, &count);

	for (size_t i = 0; i < count; i++)
		if (has_name(image, section->sh_link, symbols[i].st_name, name))
			return &symbols[i];
	return NULL;
}

const Elf64_Sym *elf_find_dynamic_symbol(const struct elf_image *image, const char *name)
{
	return find_symbol(image, ".dynsym", name);
}

const Elf64_Sym *elf_find_function(const struct elf_image *image, const char *name)
{
	const Elf64_Sym *symbol = find_symbol(image, ".dynsym", name);

	if (!symbol)
		symbol = find_symbol(image, ".symtab", name);
	if (!symbol || symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
		return NULL;
	return symbol;
}

static const Elf64_Dyn *find_tag(const struct elf_image *image, int64_t tag)
{
	const Elf64_Phdr *segment = elf_find_segment(image, PT_DYNAMIC);

	if (!segment)
		return NULL;

	const Elf64_Dyn *entries = table_at(image, segment->p_offset, segment->p_filesz);
	const size_t count = entries ? segment->p_filesz / sizeof(*entries) : 0;

	for (size_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++)
		if (entries[i].d_tag == tag)
			return &entries[i];
	return NULL;
}

const char *elf_soname(const struct elf_image *image)
{
	const Elf64_Dyn *strings = find_tag(image, DT_STRTAB);
	const Elf64_Dyn *name = find_tag(image, DT_SONAME);

	if (!strings || !name)
		return NULL;

	const struct address_range rest =
		elf_rest_of_segment(image, strings->d_un.d_ptr + name->d_un.d_val);
	const char *text = (const char *)elf_bytes(image, rest.start, rest.end - rest.start);

	if (!text || !memchr(text, '\0', rest.end - rest.start))
		return NULL;
	return text;
}

bool elf_has_text_relocations(const struct elf_image *image)
{
	const Elf64_Dyn *flags = find_tag(image, DT_FLAGS);

	return find_tag(image, DT_TEXTREL) || (flags && (flags->d_un.d_val & DF_TEXTREL));
}
