/* A format file: which bits of which config word hold a field. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "emu/event/attr.h"

struct field {
	const char *name;
	uint64_t bits; /* 0 if its file is malformed. */
	int word;
};

/* Reads "config1:0-7,32" into @field's word and bits. */
int field_parse(const char *text, struct field *field, struct error *err);
/* Appends the same form. */
void field_print(const struct field *field, struct buf *out);

int field_width(const struct field *field);
uint64_t field_max(const struct field *field);
/* ORs the bits of @value, lowest first, into the field's. */
void field_deposit(const struct field *field, uint64_t value, struct config *config);
uint64_t field_extract(const struct field *field, const struct config *config);
