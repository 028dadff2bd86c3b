#include "base/mem.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	BLOCK_SIZE = 64 * 1024,
	ALIGNMENT = 8
};

struct arena_block {
	struct arena_block *next;
	_Alignas(max_align_t) char bytes[];
};

static void (*out_of_memory_handler)(void);

void set_out_of_memory_handler(void (*handler)(void))
{
	out_of_memory_handler = handler;
}

void out_of_memory(void)
{
	if (out_of_memory_handler)
		out_of_memory_handler();
	abort();
}

void *must_have(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void close_fd(int *fd)
{
	const int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

void *xcalloc(size_t count, size_t size)
{
	return must_have(calloc(count ? count : 1, size));
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return must_have(reallocarray(old, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return must_have(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return must_have(strndup(text, length));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return must_have(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->next = arena->blocks;
	arena->blocks = block;
	arena->size += size;
	return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
		out_of_memory();
	total = (MAX(total, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (total > BLOCK_SIZE / 8)
		return add_block(arena, total);

	/* A type's size is a multiple of its alignment, so only these may need the widest. */
	const size_t padding =
		size % _Alignof(max_align_t) ? 0 : arena->left % _Alignof(max_align_t);

	if (padding) {
		arena->next += padding;
		arena->left -= padding;
	}
	if (total > arena->left) {
		/* Many arenas stay small, and a block costs a fault for each of its pages. */
		arena->left = arena->blocks ? BLOCK_SIZE : BLOCK_SIZE / 8;
		arena->next = add_block(arena, arena->left);
	}
	arena->next += total;
	arena->left -= total;
	return arena->next - total;
}

char *arena_copy(struct arena *arena, const void *data, size_t size)
{
	char *copy = arena_alloc(arena, size + 1, 1);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	char usual[256];
	va_list args;

	/* vasprintf() takes twice as long, so it serves only for a long text. */
	va_start(args, format);
	const int length = vsnprintf(usual, sizeof(usual), format, args);
	va_end(args);
	if (length >= 0 && (size_t)length < sizeof(usual))
		return arena_copy(arena, usual, (size_t)length);

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	return arena_strdup(arena, text);
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	*arena = (struct arena){ 0 };
}

void *vec_grow(struct arena *arena, void *items, size_t count, size_t *room, size_t size)
{
	if (count < *room)
		return items;
	/* An arena never gets the outgrown arrays back, and most of its arrays stay short. */
	*room = MAX(count * 2, arena ? 1 : 4);
	if (!arena)
		return xrealloc(items, *room, size);

	void *larger = arena_alloc(arena, *room, size);

	return count ? memcpy(larger, items, count * size) : larger;
}

void vec_remove(void *items, size_t *count, const void *unwanted, size_t size)
{
	for (size_t step = 0; step < *count; step++) {
		const size_t index = step % 2 == 0 ? *count - 1 - step / 2 : step / 2;
		char *item = (char *)items + index * size;

		if (memcmp(item, unwanted, size) == 0) {
			*count -= 1;
			memmove(item, item + size, (*count - index) * size);
			return;
		}
	}
}
