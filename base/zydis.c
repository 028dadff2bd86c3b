#include "base/zydis.h"

#include <dlfcn.h>
#include <pthread.h>

struct zydis zydis;

static bool has_failed;
static struct error failure;

/* A static program can't load a library, so it is built with --enable-linked-zydis. */
#ifdef LINK_ZYDIS

#define FIND_FUNCTION(name) zydis.name = Zydis##name;

static void find_functions(void)
{
	ZYDIS_FUNCTIONS(FIND_FUNCTION)
}

#else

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

static void find_functions(void)
{
	/* Its structures change with the minor version, so only that of our headers will do. */
	AUTO_FREE char *soname = xasprintf("libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
					   ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
	void *library = dlopen(soname, RTLD_LAZY);

	if (!library) {
		note_failure();
		return;
	}
	ZYDIS_FUNCTIONS(FIND_FUNCTION)
}

#endif

static void load(void)
{
	find_functions();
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
