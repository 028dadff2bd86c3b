#include "base/zydis.h"

#include <dlfcn.h>
#include <pthread.h>

struct zydis zydis;

static bool has_failed;
static struct error failure;

static void note_failure(void)
{
	has_failed = true;
	error_write(&failure, (struct where){ 0 }, "can't load Zydis: %s", dlerror());
}

static void *find_function(void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		note_failure();
	return function;
}

#define FIND_FUNCTION(name) zydis.name = find_function(library, "Zydis" #name);

/*
 * A static program can load a library only together with the very glibc that it was built with. So
 * the bundle brings that along, and it is loaded first, before a search could find the host's.
 */
#ifdef BUNDLED_ZYDIS
#define DIRECTORY "$ORIGIN/../lib/pmufs/"
static const char *const prerequisites[] = { DIRECTORY "ld-linux-x86-64.so.2",
					     DIRECTORY "libc.so.6", NULL };
#else
#define DIRECTORY ""
static const char *const prerequisites[] = { NULL };
#endif

static void *open_library(const char *name)
{
	void *library = has_failed ? NULL : dlopen(name, RTLD_LAZY);

	if (!library && !has_failed)
		note_failure();
	return library;
}

static void load(void)
{
	/* Its structures change with the minor version, so only that of our headers will do. */
	AUTO_FREE char *name =
		xasprintf(DIRECTORY "libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
			  ZYDIS_VERSION_MINOR(ZYDIS_VERSION));

	for (const char *const *each = prerequisites; *each; each++)
		open_library(*each);

	void *library = open_library(name);

	if (!library)
		return;
	ZYDIS_FUNCTIONS(FIND_FUNCTION)
	if (!has_failed)
		zydis.DecoderInit(&zydis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
}

int zydis_load(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	if (!has_failed)
		return 0;
	*err = failure;
	return -ELIBACC;
}
