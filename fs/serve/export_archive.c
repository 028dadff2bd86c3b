#include "fs/serve/export_archive.h"

#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "fs/libarchive.h"
#include "fs/serve/plain_files.h"

/* The owner's name in every entry, by which a later export knows that it may replace the file. */
#define OWNER "pmufs"

static int add_node(struct archive *archive, struct archive_entry *entry,
		    const struct tree_node *node, const struct tree_node *top)
{
	static const unsigned int types[] = {
		[TREE_DIRECTORY] = AE_IFDIR, [TREE_FILE] = AE_IFREG, [TREE_LINK] = AE_IFLNK
	};
	AUTO_BUF struct buf path = { 0 };

	tree_path(node, top, &path);
	libarchive.entry_clear(entry);
	libarchive.entry_copy_pathname(entry, buf_text(&path));
	libarchive.entry_set_filetype(entry, types[node->kind]);
	libarchive.entry_set_perm(entry, plain_file_mode(node));
	libarchive.entry_copy_uname(entry, OWNER);
	libarchive.entry_set_size(entry, node->kind == TREE_FILE ? node->size : 0);
	if (node->kind == TREE_LINK)
		libarchive.entry_copy_symlink(entry, node->data);
	if (libarchive.write_header(archive, entry) < ARCHIVE_WARN ||
	    (node->kind == TREE_FILE && libarchive.write_data(archive, node->data, node->size) < 0))
		return -EIO;
	TREE_EACH(child, node)
		if (add_node(archive, entry, child, top) < 0)
			return -EIO;
	return 0;
}

static bool is_own_entry(struct archive_entry *entry)
{
	const char *owner = libarchive.entry_uname(entry);

	return owner && streq(owner, OWNER);
}

static bool is_replaceable(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0 || (!status.st_size && !S_ISDIR(status.st_mode)))
		return true;

	struct archive *archive = libarchive.read_new();
	struct archive_entry *entry;
	size_t own = 0;

	libarchive.read_support_filter_gzip(archive);
	libarchive.read_support_format_tar(archive);

	int r = libarchive.read_open_filename(archive, path, 1 << 16);

	while (r == ARCHIVE_OK &&
	       (r = libarchive.read_next_header(archive, &entry)) == ARCHIVE_OK &&
	       is_own_entry(entry))
		own++;
	libarchive.read_free(archive);
	return r == ARCHIVE_EOF && own > 0;
}

static int write_archive(struct archive *archive, const struct tree_node *directory, int fd)
{
	if (libarchive.write_set_format_gnutar(archive) != ARCHIVE_OK ||
	    libarchive.write_open_fd(archive, fd) != ARCHIVE_OK)
		return -EIO;

	struct archive_entry *entry = libarchive.entry_new();
	int r = 0;

	TREE_EACH(child, directory) {
		r = add_node(archive, entry, child, directory);
		if (r < 0)
			break;
	}
	libarchive.entry_free(entry);
	if (r == 0 && libarchive.write_close(archive) != ARCHIVE_OK)
		return -EIO;
	return r;
}

int tree_export_archive(const struct tree_node *directory, const char *path, struct error *err)
{
	AUTO_OUTPUT struct output output = OUTPUT_NONE;
	int r = libarchive_load(err);

	if (r < 0)
		return r;
	if (!is_replaceable(path))
		return error_at(
			err, (struct where){ .file = path }, -EEXIST,
			"it exists, and pmufs did not write it; remove it, or choose another name");

	r = output_open(&output, path, err);
	if (r < 0)
		return r;

	struct archive *archive = libarchive.write_new();

	/* Without a time in it, the same machine gives the same bytes. */
	if (!endswith(path, ".tar")) {
		libarchive.write_add_filter_gzip(archive);
		libarchive.write_set_filter_option(archive, "gzip", "timestamp", NULL);
	}
	r = write_archive(archive, directory, output.fd);
	if (r < 0)
		r = error_set(err, r, "can't write %s: %s", path,
			      strerror(libarchive.error_number(archive)));
	libarchive.write_free(archive);
	if (r < 0)
		return r;
	return output_commit(&output, err);
}
