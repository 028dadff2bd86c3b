#include "capture/read/archive.h"

#include <sys/stat.h>

#include "base/musl.h"
#include "fs/libarchive.h"

struct archive_stream {
	struct archive *archive;
	struct dump_source *source;
	size_t entries;
	uint64_t unpacked;
	struct error *err;
};

static int refuse_damage(const struct archive_stream *s, const char *cause)
{
	return error_at(s->err, ((struct where){ s->source->name, 0 }), -EINVAL,
			"the archive is truncated or damaged (%s); ask for it again",
			cause ? cause : "it can't be read");
}

static int refuse_size(const struct archive_stream *s)
{
	return error_at(
		s->err, ((struct where){ s->source->name, 0 }), -E2BIG,
		"past the limit of %d entries (%d in a directory), %d MiB unpacked or %d MiB in small files; unpack just its sys and proc, and capture that directory",
		MAX_DUMP_ENTRIES, MAX_DUMP_DIRECTORY_ENTRIES, MAX_DUMP_UNPACKED_MIB,
		MAX_TREE_BYTES >> 20);
}

/* Stops once @out is larger than @limit. */
static int read_data(struct archive_stream *s, size_t limit, struct buf *out)
{
	char block[1 << 14];
	la_ssize_t size = 0;

	while (out->size <= limit &&
	       (size = libarchive.read_data(s->archive, block, sizeof(block))) > 0)
		buf_add(out, block, (size_t)size);
	if (size < 0)
		return refuse_damage(s, libarchive.error_string(s->archive));
	return 0;
}

/* Drops the empty and "." parts, and refuses "..". */
static bool clean_path(const char *path, struct buf *out)
{
	AUTO_FREE char *copy = xstrdup(text_or_empty(path));
	char *rest = copy;
	struct error ignored;

	for (const char *part; (part = strsep(&rest, "/"));)
		if (*part && !streq(part, "."))
			buf_printf(out, "%s%s", out->size ? "/" : "", part);
	return path_check(buf_text(out), &ignored) == 0;
}

static int fill_file(struct archive_stream *s, struct archive_entry *entry, struct tree_node *file)
{
	const size_t limit = dump_size_limit(file->name);
	AUTO_BUF struct buf content = { 0 };
	const bool too_large = libarchive.entry_size(entry) > (la_int64_t)limit;
	const int r = too_large ? 0 : read_data(s, limit, &content);

	if (r < 0)
		return r;
	/* A streamed zip tells no size beforehand, so the rest of such a file has no bound. */
	if (!libarchive.entry_size_is_set(entry)) {
		s->unpacked += content.size;
		while (content.size > limit && s->unpacked >> 20 < MAX_DUMP_UNPACKED_MIB) {
			file->error = EFBIG;
			buf_cut(&content, 0);
			if (read_data(s, limit, &content) < 0)
				return -EINVAL;
			s->unpacked += content.size;
		}
	}
	if (too_large)
		file->error = EFBIG;
	if (!file->error)
		tree_set_data(s->source->tree, file, content.data, content.size);
	return 0;
}

static int add_entry(struct archive_stream *s, struct archive_entry *entry)
{
	struct tree *tree = s->source->tree;
	const char *target = libarchive.entry_symlink(entry);
	const mode_t type = libarchive.entry_filetype(entry);
	AUTO_BUF struct buf path = { 0 };
	AUTO_BUF struct buf original_path = { 0 };
	const struct tree_node *original = NULL;
	enum tree_node_kind kind = TREE_FILE;

	if (clean_path(libarchive.entry_hardlink(entry), &original_path))
		original = tree_find(tree->root, original_path.data);
	if (original)
		kind = original->kind;
	else if (type == AE_IFDIR)
		kind = TREE_DIRECTORY;
	else if (target)
		kind = TREE_LINK;
	s->unpacked += MIN((uint64_t)libarchive.entry_size(entry), BIT(48));
	if (++s->entries > MAX_DUMP_ENTRIES || tree->nodes > MAX_DUMP_ENTRIES ||
	    s->unpacked >> 20 >= MAX_DUMP_UNPACKED_MIB || tree->bytes > MAX_TREE_BYTES)
		return refuse_size(s);
	if (!clean_path(libarchive.entry_pathname(entry), &path) ||
	    (kind == TREE_FILE && type != AE_IFREG && !original))
		return 0;

	struct tree_node *node = tree_make(tree, tree->root, path.data, kind);

	if (!node)
		return 0;
	for (const struct tree_node *at = node; at != tree->root; at = at->parent)
		if (at->parent->child_count > MAX_DUMP_DIRECTORY_ENTRIES)
			return refuse_size(s);
	node->mode = (uint16_t)(libarchive.entry_perm(entry) & ACCESSPERMS);
	if (original && !libarchive.entry_size(entry))
		tree_set_data(tree, node, original->data, original->size);
	else if (target)
		tree_set_data(tree, node, target, strlen(target));
	else if (node->kind == TREE_FILE)
		return fill_file(s, entry, node);
	return 0;
}

static int read_text(struct archive_stream *s, struct buf *text)
{
	const int r = read_data(s, MAX_DUMP_TEXT, text);

	if (r == 0 && text->size > MAX_DUMP_TEXT)
		return error_at(s->err, ((struct where){ s->source->name, 0 }), -EFBIG,
				"no archive, and larger than the limit of %d MiB for a text",
				MAX_DUMP_TEXT >> 20);
	return r;
}

static int read_entries(struct archive_stream *s, struct buf *text)
{
	struct archive_entry *entry;
	int status;

	while ((status = libarchive.read_next_header(s->archive, &entry)) == ARCHIVE_OK ||
	       status == ARCHIVE_WARN) {
		if (libarchive.format(s->archive) == ARCHIVE_FORMAT_RAW)
			return read_text(s, text);

		const int r = add_entry(s, entry);

		if (r < 0)
			return r;
	}
	if (status != ARCHIVE_EOF)
		return refuse_damage(s, libarchive.error_string(s->archive));
	/* libarchive is silent about a tar file that was cut between two entries. */
	if ((libarchive.format(s->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	    libarchive.filter_bytes(s->archive, 0) == libarchive.read_header_position(s->archive))
		return refuse_damage(s, "its end marker is missing");
	return 0;
}

int source_read_stream(struct dump_source *source, int fd, struct buf *text, struct error *err)
{
	if (libarchive_load(err) < 0)
		return -ELIBACC;

	struct archive_stream s = { .archive = libarchive.read_new(),
				    .source = source,
				    .err = err };

	/* Not "all": some filters run other programs, and an mtree file names files on disk. */
	libarchive.read_support_filter_gzip(s.archive);
	libarchive.read_support_filter_bzip2(s.archive);
	libarchive.read_support_filter_xz(s.archive);
	libarchive.read_support_filter_zstd(s.archive);
	libarchive.read_support_format_tar(s.archive);
	libarchive.read_support_format_cpio(s.archive);
	libarchive.read_support_format_zip(s.archive);
	libarchive.read_support_format_raw(s.archive);
	libarchive.read_support_format_empty(s.archive);

	int r;

	if (libarchive.read_open_fd(s.archive, fd, 1 << 16) == ARCHIVE_OK)
		r = read_entries(&s, text);
	else
		r = refuse_damage(&s, libarchive.error_string(s.archive));
	libarchive.read_free(s.archive);
	return r;
}
