/*
 * A paste is a text from a mail, a bug report or a log. Each reader goes over all of its lines, and
 * takes those that it knows and that no earlier reader took.
 */
#pragma once

#include "capture/read/shown_files.h"

enum line_kind {
	LINE_TEXT,
	LINE_BLANK,
	LINE_FENCE,   /* The start or end of a block of code. */
	LINE_ELISION, /* Such as "...". */
	LINE_COMMAND,
};

/* What somebody typed. */
struct typed_command {
	const char *tool;
	struct strings options;     /* The words that start with a dash. */
	struct strings operands;    /* The others, with braces expanded. */
	const char *directory;      /* Where the shell was, as shown_files_locate() takes it. */
	bool is_filtered;           /* A pipe or an elision may have dropped some of its output. */
	bool is_numbered;           /* Its output has line numbers. */
	struct typed_command *next; /* On the same line. */
};

struct paste_line {
	/* Without indentation, quote marks and other markup. */
	const char *text;
	/* The one that it holds, or whose output it may be; or NULL. */
	struct typed_command *command;
	const char *read_as; /* What a reader took it for, or NULL. */
	uint32_t number;     /* In the source, from 1. */
	uint16_t indent;
	bool had_number : 1;  /* A line number was taken off it. */
	bool is_in_prose : 1; /* It is a part of a sentence. */
	uint8_t kind;         /* enum line_kind */
};

DEFINE_VEC(paste_lines, struct paste_line);

struct paste {
	struct dump *dump;
	struct arena arena;
	struct paste_lines lines; /* On the heap. A reader names one by its index. */
	struct shown_files shown;
	size_t facts; /* A count that only tells whether anything was learnt, apart from @shown. */
};

#define AUTO_PASTE AUTO(paste_free)

void paste_free(struct paste *paste);

/* NULL unless there is such a line, it is LINE_TEXT, and no reader took it. */
const char *paste_text(const struct paste *paste, size_t index);
/* Whether there is such a line, and it is of that kind. */
bool paste_is(const struct paste *paste, size_t index, enum line_kind kind);
/* The first line from @index on that is neither blank nor a fence. */
size_t paste_skip_gap(const struct paste *paste, size_t index);
/* Whether the line at @index may as well be prose as the output of the command at @command. */
bool paste_stands_apart(const struct paste *paste, size_t command, size_t index);
/* The command with that tool among those whose output the line may be, or NULL. */
struct typed_command *paste_command(const struct paste *paste, size_t index, const char *tool);
/* Where the shell was at that line, or NULL. */
const char *paste_directory(const struct paste *paste, size_t index);

/* Marks the line as read. @what is for the notes, and must outlive @paste. */
void paste_take(struct paste *paste, size_t index, const char *what);
/* A copy that lives as long as the dump. */
char *paste_keep(struct paste *paste, const char *text);

/* Whether one of its short options is among @letters. */
bool command_has_letter(const struct typed_command *command, const char *letters);
