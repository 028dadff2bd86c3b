/* FUSE's operations, with the modes, sizes and errnos of sysfs. Each runs under the tree's lock. */
#include <unistd.h>

#include "base/missing.h"
#include "base/text.h"
#include "fs/serve/fuse_internal.h"
#include "fs/serve/listing.h"

enum {
	PAGE = 4096,
	DOT_ENTRIES = 2,
};

/* A write tells the kernel what it has changed, so nothing needs to expire. */
static const double forever = 1e9;

static struct tree_node *node_of(const struct server *server, fuse_ino_t inode)
{
	return inode == FUSE_ROOT_ID ? server->top : (struct tree_node *)(uintptr_t)inode;
}

static struct tree_node *filled_node_of(const struct server *server, fuse_ino_t inode)
{
	struct tree_node *node = node_of(server, inode);

	tree_fill(server->tree, node);
	return node;
}

static fuse_ino_t inode_of(const struct server *server, const struct tree_node *node)
{
	return node == server->top ? FUSE_ROOT_ID : (uintptr_t)node;
}

static int generate(const struct server *server, const struct tree_node *node, struct buf *out)
{
	buf_cut(out, 0);
	return tree_generate(server->tree, node, out);
}

/* With the page cache, no open reaches us. Such a file is made anew at each look-up instead. */
static struct snapshot *snapshot_of(struct server *server, const struct tree_node *node, bool renew)
{
	if (!server->cache || !node->generator || tree_is_unfilled(server->tree, node))
		return NULL;

	struct snapshot *snapshot = map_get_bytes(&server->snapshots, &node, sizeof(node));

	if (!snapshot) {
		snapshot = *VEC_PUSH(&server->all_snapshots, xcalloc(1, sizeof(*snapshot)));
		snapshot->node = node;
		map_put_bytes(&server->snapshots, &snapshot->node, sizeof(node), snapshot);
	}
	if (renew || !snapshot->version) {
		snapshot->result = generate(server, node, &snapshot->content);
		snapshot->version++;
	}
	return snapshot;
}

static mode_t type_of(const struct tree_node *node)
{
	static const mode_t types[] = {
		[TREE_DIRECTORY] = S_IFDIR, [TREE_FILE] = S_IFREG, [TREE_LINK] = S_IFLNK
	};

	return types[node->kind];
}

/* With the page cache, the kernel cuts files and links to this size. */
static off_t true_size(size_t size, bool fails)
{
	/* The read of an empty file would never reach us, and so could not fail. */
	if (fails && size == 0)
		return 1;
	return (off_t)size;
}

static struct stat status_of(struct server *server, const struct tree_node *node)
{
	const struct snapshot *snapshot = snapshot_of(server, node, false);
	struct stat status = server->common;

	status.st_ino = node->number;
	status.st_mode = type_of(node) | node->mode;
	status.st_nlink = 1;
	if (snapshot) {
		status.st_size = true_size(snapshot->content.size, snapshot->result < 0);
		/* A new time makes the kernel drop the cached content. */
		status.st_mtim.tv_sec += snapshot->version;
	} else if (server->cache) {
		status.st_size = true_size(node->size, node->error != 0);
	} else if (node->kind == TREE_FILE) {
		status.st_size = MAX(node->size, PAGE);
	}
	return status;
}

static void on_init(void *data, struct fuse_conn_info *connection)
{
	const struct server *server = data;

	if (server->cache || connection->proto_minor >= FUSE_MINOR_WITH_WHOLE_LINKS)
		connection->want |= connection->capable & FUSE_CAP_CACHE_SYMLINKS;
	connection->want &= ~(unsigned int)(FUSE_CAP_SPLICE_READ | FUSE_CAP_HANDLE_KILLPRIV);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	struct server *server = fuse_req_userdata(request);
	const struct tree_node *node = tree_child(filled_node_of(server, parent), name);
	struct fuse_entry_param entry = { .entry_timeout = forever, .attr_timeout = forever };

	if (node) {
		if (snapshot_of(server, node, true))
			entry.entry_timeout = entry.attr_timeout = 0;
		/* Its size is not known yet. The kernel will ask before any stat or open. */
		if (node->kind == TREE_FILE && tree_is_unfilled(server->tree, node))
			entry.attr_timeout = 0;
		entry.ino = inode_of(server, node);
		entry.attr = status_of(server, node);
	}
	fuse_reply_entry(request, &entry);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	struct server *server = fuse_req_userdata(request);
	struct tree_node *node = node_of(server, inode);

	(void)file;
	if (node->kind == TREE_FILE)
		tree_fill(server->tree, node);

	const struct stat status = status_of(server, node);

	fuse_reply_attr(request, &status, snapshot_of(server, node, false) ? 0 : forever);
}

static void on_setattr(fuse_req_t request, fuse_ino_t inode, struct stat *wanted, int changes,
		       struct fuse_file_info *file)
{
	const struct tree_node *node = node_of(fuse_req_userdata(request), inode);

	(void)wanted;
	if (changes & (FUSE_SET_ATTR_MODE | FUSE_SET_ATTR_UID | FUSE_SET_ATTR_GID))
		fuse_reply_err(request, EPERM);
	else if ((changes & FUSE_SET_ATTR_SIZE) && !(node->mode & S_IWUSR))
		fuse_reply_err(request, EACCES);
	else
		on_getattr(request, inode, file);
}

static void on_readlink(fuse_req_t request, fuse_ino_t inode)
{
	fuse_reply_readlink(request, node_of(fuse_req_userdata(request), inode)->data);
}

/* sysfs refuses even root a way of opening that the file has no handler for. */
static void on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	struct server *server = fuse_req_userdata(request);
	const struct tree_node *node = filled_node_of(server, inode);
	const int way = file->flags & O_ACCMODE;

	/* The kernel then opens files by itself. */
	if (server->cache) {
		fuse_reply_err(request, ENOSYS);
		return;
	}
	if ((way != O_RDONLY && !(node->mode & 0222)) ||
	    (way != O_WRONLY && !(node->mode & 0444))) {
		fuse_reply_err(request, EACCES);
		return;
	}

	/* Each reader of a generated file has its own copy, so that it can read it in pieces. */
	struct buf *content = NULL;

	if (node->generator)
		content = xcalloc(1, sizeof(*content));
	file->direct_io = 1;
	file->fh = (uintptr_t)content;
	if (fuse_reply_open(request, file) < 0)
		free(content);
	else if (content)
		VEC_PUSH(&server->open_contents, content);
}

static void on_release(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	struct server *server = fuse_req_userdata(request);
	AUTO_FREE struct buf *content = (struct buf *)(uintptr_t)file->fh;

	(void)inode;
	if (content) {
		VEC_REMOVE(&server->open_contents, content);
		buf_free(content);
	}
	fuse_reply_err(request, 0);
}

static void reply_part(fuse_req_t request, int result, const char *data, size_t total, size_t size,
		       off_t offset)
{
	const size_t start = MIN((size_t)offset, total);

	if (result < 0)
		fuse_reply_err(request, -result);
	else
		fuse_reply_buf(request, data + start, MIN(size, total - start));
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
		    struct fuse_file_info *file)
{
	struct server *server = fuse_req_userdata(request);
	const struct tree_node *node = node_of(server, inode);
	const struct snapshot *snapshot = snapshot_of(server, node, false);
	struct buf *content = (struct buf *)(uintptr_t)file->fh;
	int r = 0;

	if (snapshot) {
		reply_part(request, snapshot->result, buf_text(&snapshot->content),
			   snapshot->content.size, size, offset);
	} else if (content) {
		if (offset == 0 || content->size == 0)
			r = generate(server, node, content);
		reply_part(request, r, buf_text(content), content->size, size, offset);
	} else {
		reply_part(request, -node->error, node->data, node->size, size, offset);
	}
}

struct write_job {
	struct server *server;
	fuse_req_t request;
	struct tree_node *node;
	size_t size;
	char text[];
};

static void *carry_out(void *data)
{
	AUTO_FREE struct write_job *job = data;
	struct server *server = job->server;
	struct tree_changes changes = { 0 };
	const int r = writable_tree_write(server->writable, job->node, job->text, &changes);

	VEC_EACH(node, &changes.entries) {
		const fuse_ino_t parent = inode_of(server, (*node)->parent);

		fuse_lowlevel_notify_inval_entry(server->session, parent, (*node)->name,
						 strlen((*node)->name));
		fuse_lowlevel_notify_inval_inode(server->session, parent, 0, 0);
	}
	VEC_EACH(node, &changes.contents)
		fuse_lowlevel_notify_inval_inode(server->session, inode_of(server, *node), 0, 0);
	/* FUSE refuses to pass on the kernel's internal errnos. */
	if (r == -KERNEL_ENOTSUPP)
		fuse_reply_err(job->request, EOPNOTSUPP);
	else if (r < 0)
		fuse_reply_err(job->request, -r);
	else
		fuse_reply_write(job->request, job->size);
	/* The writer has the file's own page locked until it is answered. */
	if (server->cache)
		fuse_lowlevel_notify_inval_inode(server->session, inode_of(server, job->node), 0,
						 0);
	free(changes.entries.at);
	free(changes.contents.at);
	server->writers--;
	return NULL;
}

/* Telling the kernel of a change waits for requests in flight, so it needs a thread of its own. */
static void on_write(fuse_req_t request, fuse_ino_t inode, const char *bytes, size_t size,
		     off_t offset, struct fuse_file_info *file)
{
	struct server *server = fuse_req_userdata(request);
	struct tree_node *node = node_of(server, inode);
	pthread_t thread;

	(void)offset;
	(void)file;
	if (size > PAGE) {
		fuse_reply_err(request, E2BIG);
		return;
	}
	if (!(node->mode & 0222)) {
		fuse_reply_err(request, EACCES);
		return;
	}

	struct write_job *job = xcalloc(1, sizeof(*job) + size + 1);

	*job = (struct write_job){
		.server = server, .request = request, .node = node, .size = size
	};
	memcpy(job->text, bytes, size);
	server->writers++;
	if (pthread_create(&thread, NULL, carry_out, job) == 0) {
		pthread_detach(thread);
		return;
	}
	server->writers--;
	free(job);
	fuse_reply_err(request, EAGAIN);
}

static void on_readdir(fuse_req_t request, fuse_ino_t inode, size_t room, off_t offset,
		       struct fuse_file_info *file)
{
	const struct server *server = fuse_req_userdata(request);
	const struct tree_node *directory = filled_node_of(server, inode);
	AUTO_VEC struct tree_nodes listing = listing_order(directory, server->shuffle);
	AUTO_FREE char *entries = xrealloc(NULL, room, 1);
	size_t used = 0;

	(void)file;
	for (size_t i = (size_t)offset; i < listing.n + DOT_ENTRIES; i++) {
		const struct tree_node *node = directory;
		const char *name = ".";

		if (i == 1) {
			node = directory->parent;
			name = "..";
		} else if (i >= DOT_ENTRIES) {
			node = listing.at[i - DOT_ENTRIES];
			name = node->name;
			if (node->is_unlisted)
				continue;
		}

		const struct stat status = { .st_ino = node->number, .st_mode = type_of(node) };
		const size_t size = fuse_add_direntry(request, entries + used, room - used, name,
						      &status, (off_t)i + 1);

		if (size > room - used)
			break;
		used += size;
	}
	fuse_reply_buf(request, entries, used);
}

/* The kernel then opens directories by itself, and keeps their listings. */
static void on_opendir(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file)
{
	(void)inode;
	(void)file;
	fuse_reply_err(request, ENOSYS);
}

#define UNUSED __attribute__((unused))

static void on_mknod(fuse_req_t request, UNUSED fuse_ino_t parent, UNUSED const char *name,
		     mode_t mode, UNUSED dev_t device)
{
	fuse_reply_err(request, S_ISREG(mode) ? EACCES : EPERM);
}

static void on_mkdir(fuse_req_t request, UNUSED fuse_ino_t parent, UNUSED const char *name,
		     UNUSED mode_t mode)
{
	fuse_reply_err(request, EPERM);
}

static void on_remove(fuse_req_t request, UNUSED fuse_ino_t parent, UNUSED const char *name)
{
	fuse_reply_err(request, EPERM);
}

static void on_symlink(fuse_req_t request, UNUSED const char *target, UNUSED fuse_ino_t parent,
		       UNUSED const char *name)
{
	fuse_reply_err(request, EPERM);
}

static void on_link(fuse_req_t request, UNUSED fuse_ino_t inode, UNUSED fuse_ino_t parent,
		    UNUSED const char *name)
{
	fuse_reply_err(request, EPERM);
}

static void on_rename(fuse_req_t request, UNUSED fuse_ino_t parent, UNUSED const char *name,
		      UNUSED fuse_ino_t new_parent, UNUSED const char *new_name,
		      UNUSED unsigned int flags)
{
	fuse_reply_err(request, EPERM);
}

const struct fuse_lowlevel_ops serve_operations = {
	.init = on_init,
	.lookup = on_lookup,
	.getattr = on_getattr,
	.setattr = on_setattr,
	.readlink = on_readlink,
	.open = on_open,
	.release = on_release,
	.read = on_read,
	.write = on_write,
	.opendir = on_opendir,
	.readdir = on_readdir,
	.mknod = on_mknod,
	.mkdir = on_mkdir,
	.unlink = on_remove,
	.rmdir = on_remove,
	.symlink = on_symlink,
	.link = on_link,
	.rename = on_rename,
};
