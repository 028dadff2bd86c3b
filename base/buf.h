/* A growing run of bytes. */
#pragma once

#include "base/mem.h"

/* All zero is empty. Once anything was added, a NUL follows the bytes. */
struct buf {
	char *data;
	size_t size;
	size_t room;
};

#define AUTO_BUF AUTO(buf_free)

void buf_add(struct buf *buf, const void *data, size_t size);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
/* Cuts the bytes to the first @size. */
void buf_cut(struct buf *buf, size_t size);
/* Never NULL. Valid until @buf changes. */
const char *buf_text(const struct buf *buf);
void buf_free(struct buf *buf);
