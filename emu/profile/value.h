/*
 * The values of a profile's keys. Each reader leaves *@ret alone where @entry is NULL, so the
 * caller sets the default first.
 */
#pragma once

#include "base/cpuset.h"
#include "emu/profile/document.h"

/* "file:line: key: cause". Its value is -EINVAL, and its arguments may include err->text. */
#define entry_error(err, entry, format, ...) \
	error_at(err, (entry)->where, -EINVAL, "%.80s: " format, (entry)->key, ##__VA_ARGS__)

/* Refuses @entry once the machine that lives in @arena has outgrown MAX_MACHINE_BYTES. */
int entry_check_room(const struct entry *entry, const struct arena *arena, struct error *err);

int value_int(const struct entry *entry, int low, int high, int *ret, struct error *err);
int value_bool(const struct entry *entry, bool *ret, struct error *err);
/* Bytes, with K, M, G or T. */
int value_size(const struct entry *entry, uint64_t *ret, struct error *err);
/* The index of the value among @words, which ends in NULL. */
int value_choice(const struct entry *entry, const char *const *words, int *ret, struct error *err);
/* A list, or "all" for @all. */
int value_cpus(const struct entry *entry, const struct cpuset *all, struct cpuset *ret,
	       struct error *err);
int value_numbers(const struct entry *entry, struct arena *arena, struct numbers *ret,
		  struct error *err);
/* @word, a part of @entry's value, as a positive errno. @others tells what else would do. */
int value_errno(const struct entry *entry, const char *word, const char *others, int *ret,
		struct error *err);

/* All of @text is one quoted string: appends its bytes. */
int value_unquote(const char *text, struct buf *out, struct error *err);
/* The same for a name, which has no NUL and is not empty. */
int value_unquote_name(const char *text, struct arena *arena, const char **ret, struct error *err);
