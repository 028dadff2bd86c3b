/* Allocation, release by scope, and growable arrays. No allocation returns NULL. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BIT(n) (UINT64_C(1) << (n))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(free_pointer)
#define AUTO_FD AUTO(close_fd)

/* Hands a value over, so that its scope no longer releases it. */
#define TAKE(pointer)                                   \
	({                                              \
		__typeof__(pointer) taken_ = (pointer); \
		(pointer) = NULL;                       \
		taken_;                                 \
	})
#define TAKE_FD(fd)                \
	({                         \
		int taken_ = (fd); \
		(fd) = -1;         \
		taken_;            \
	})

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* Closes *@fd unless it is negative, sets it to -1 and keeps errno. */
void close_fd(int *fd);

/* Ends the process for want of memory: by the @handler that was set, or else by abort(). */
_Noreturn void out_of_memory(void);
void set_out_of_memory_handler(void (*handler)(void));
/* Gives @memory, the result of another library's allocation, unless it is NULL. */
__attribute__((returns_nonnull)) void *must_have(void *memory);

__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xrealloc(void *old, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);
__attribute__((returns_nonnull)) PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);
__attribute__((returns_nonnull))
PRINTF_LIKE(1, 0) char *xvasprintf(const char *format, va_list args);

/* Many allocations that are released together. All zero is an empty arena. */
struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	size_t size; /* Of all its blocks. */
};

#define AUTO_ARENA AUTO(arena_free)

/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* @size bytes and a NUL. */
char *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
void arena_free(struct arena *arena);

/* All zero is an empty array. It grows either on the heap (VEC_PUSH) or in one arena. */
#define VEC(type)            \
	struct {             \
		type *at;    \
		size_t n;    \
		size_t room; \
	}

/* Defines "struct NAME" as such an array, so that functions can take and return it. */
#define DEFINE_VEC(name, type) \
	struct name {          \
		type *at;      \
		size_t n;      \
		size_t room;   \
	}

/* The items are the first member, so free_pointer() releases a heap array. */
#define AUTO_VEC AUTO_FREE

/* Appends the value and gives its address, which the next push may move. */
#define ARENA_PUSH(arena, vec, ...)                                                        \
	({                                                                                 \
		__typeof__(vec) vec_ = (vec);                                              \
		__typeof__(*vec_->at) item_ = (__VA_ARGS__);                               \
		vec_->at = vec_grow(arena, vec_->at, vec_->n, &vec_->room, sizeof(item_)); \
		vec_->at[vec_->n] = item_;                                                 \
		&vec_->at[vec_->n++];                                                      \
	})
#define VEC_PUSH(vec, ...) ARENA_PUSH(NULL, vec, __VA_ARGS__)

/* Declares @item as a pointer to each element in turn. */
#define VEC_EACH(item, vec) \
	for (__typeof__(*(vec)->at) *item = (vec)->at; item && item < (vec)->at + (vec)->n; item++)

/* Whether an array of numbers or pointers holds @value. */
#define VEC_HAS(vec, value)                    \
	({                                     \
		bool has_ = false;             \
		VEC_EACH(item_, vec)           \
			if (*item_ == (value)) \
				has_ = true;   \
		has_;                          \
	})

/*
 * Takes @value out of such an array, and keeps the order of the rest. It searches from both ends,
 * since most things go in the order in which they came, or in the opposite one.
 */
#define VEC_REMOVE(vec, value)                                                   \
	do {                                                                     \
		const __typeof__(*(vec)->at) unwanted_ = (value);                \
		vec_remove((vec)->at, &(vec)->n, &unwanted_, sizeof(unwanted_)); \
	} while (0)

void vec_remove(void *items, size_t *count, const void *unwanted, size_t size);

#define VEC_SORT(vec, compare) \
	((vec)->n ? qsort((vec)->at, (vec)->n, sizeof(*(vec)->at), compare) : (void)0)
#define VEC_SEARCH(vec, key, compare) \
	((vec)->n ? bsearch(key, (vec)->at, (vec)->n, sizeof(*(vec)->at), compare) : NULL)

__attribute__((returns_nonnull)) void *vec_grow(struct arena *arena, void *items, size_t count,
						size_t *room, size_t size);

DEFINE_VEC(strings, const char *);
