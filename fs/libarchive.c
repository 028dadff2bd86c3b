#include "fs/libarchive.h"

#include <dlfcn.h>
#include <pthread.h>

/* A static program can't load a library, so it is built with --enable-linked-libarchive. */
#ifdef LINK_LIBARCHIVE

#define LINK_FUNCTION(name) .name = archive_##name,

struct libarchive libarchive = { .error_number = archive_errno,
				 LIBARCHIVE_FUNCTIONS(LINK_FUNCTION) };

int libarchive_load(struct error *err)
{
	(void)err;
	return 0;
}

#else

/* The name of every release of libarchive 3. */
#define SONAME "libarchive.so.13"

struct libarchive libarchive;

static bool has_failed;
static struct error failure;

static void note_failure(void)
{
	has_failed = true;
	error_write(&failure, (struct where){ 0 }, "can't load libarchive: %s; install it",
		    dlerror());
}

static void *find_function(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		note_failure();
	return function;
}

#define FIND_FUNCTION(name) libarchive.name = find_function(library, "archive_" #name);

static void load(void)
{
	void *library = dlopen(SONAME, RTLD_LAZY);

	if (!library) {
		note_failure();
		return;
	}
	LIBARCHIVE_FUNCTIONS(FIND_FUNCTION)
	libarchive.error_number = find_function(library, "archive_errno");
}

int libarchive_load(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	if (!has_failed)
		return 0;
	*err = failure;
	return -ELIBACC;
}

#endif
