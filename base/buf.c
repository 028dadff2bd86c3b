#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void reserve(struct buf *buf, size_t more)
{
	if (buf->data && buf->size + more < buf->room)
		return;
	buf->room = MAX((buf->size + more + 1) * 2, 128);
	buf->data = xrealloc(buf->data, buf->room, 1);
}

void buf_add(struct buf *buf, const void *data, size_t size)
{
	reserve(buf, size);
	if (size)
		memcpy(buf->data + buf->size, data, size);
	buf->size += size;
	buf->data[buf->size] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
	buf_add(buf, &byte, 1);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	for (size_t length = 0;;) {
		va_list args;

		reserve(buf, length);
		va_start(args, format);
		const int wanted =
			vsnprintf(buf->data + buf->size, buf->room - buf->size, format, args);
		va_end(args);
		if (wanted < 0)
			abort();
		length = (size_t)wanted;
		if (buf->size + length < buf->room) {
			buf->size += length;
			return;
		}
	}
}

void buf_cut(struct buf *buf, size_t size)
{
	if (size >= buf->size)
		return;
	buf->size = size;
	buf->data[size] = '\0';
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){ 0 };
}
