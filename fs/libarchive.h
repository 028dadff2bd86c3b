/*
 * libarchive, loaded when an archive is first needed. It brings twelve more libraries with it, and
 * linking it would triple the time that every command takes to start.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

/* The functions that pmufs uses, without their prefix "archive_". */
/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(X) \
	X(entry_clear) \
	X(entry_copy_pathname) \
	X(entry_copy_symlink) \
	X(entry_copy_uname) \
	X(entry_filetype) \
	X(entry_free) \
	X(entry_hardlink) \
	X(entry_new) \
	X(entry_pathname) \
	X(entry_perm) \
	X(entry_set_filetype) \
	X(entry_set_perm) \
	X(entry_set_size) \
	X(entry_size) \
	X(entry_size_is_set) \
	X(entry_symlink) \
	X(entry_uname) \
	X(error_string) \
	X(filter_bytes) \
	X(format) \
	X(read_data) \
	X(read_free) \
	X(read_header_position) \
	X(read_new) \
	X(read_next_header) \
	X(read_open_fd) \
	X(read_open_filename) \
	X(read_support_filter_bzip2) \
	X(read_support_filter_gzip) \
	X(read_support_filter_xz) \
	X(read_support_filter_zstd) \
	X(read_support_format_cpio) \
	X(read_support_format_empty) \
	X(read_support_format_raw) \
	X(read_support_format_tar) \
	X(read_support_format_zip) \
	X(write_add_filter_gzip) \
	X(write_close) \
	X(write_data) \
	X(write_free) \
	X(write_header) \
	X(write_new) \
	X(write_open_fd) \
	X(write_set_filter_option) \
	X(write_set_format_gnutar)
/* clang-format on */

#define LIBARCHIVE_MEMBER(name) __typeof__(archive_##name) *(name);

/* After libarchive_load(), libarchive.read_new() is archive_read_new(), and so on. */
extern struct libarchive {
	LIBARCHIVE_FUNCTIONS(LIBARCHIVE_MEMBER)
	__typeof__(archive_errno) *error_number;
} libarchive;

int libarchive_load(struct error *err);
