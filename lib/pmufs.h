/*
 * libpmufs: machines from INI profiles, as fixtures for the tests of perf tools.
 *
 * A function that fails gives a negative errno, and writes one line for people into @error, which
 * may be NULL. None prints or exits, but running out of memory aborts. One thread at a time may
 * use a machine.
 */
#ifndef PMUFS_H
#define PMUFS_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A machine. */
struct pmufs;

struct pmufs_error {
	char text[1024];
};

/* The options of the same names. Each is NULL, or a list that ends in NULL. */
struct pmufs_layers {
	const char *const *with;   /* PROFILE */
	const char *const *set;    /* SECTION:KEY=VALUE */
	const char *const *events; /* [PMU=]FILE */
};

/*
 * @profile is a file, or a name in $PMUFS_PATH or among the installed profiles. @layers may be
 * NULL. On failure *@ret is NULL.
 */
int pmufs_load(const char *profile, const struct pmufs_layers *layers, struct pmufs **ret,
	       struct pmufs_error *error);
/* The same, where @text is the profile itself. */
int pmufs_load_text(const char *text, const struct pmufs_layers *layers, struct pmufs **ret,
		    struct pmufs_error *error);
/* What loading and runs warned of, from index 0; NULL past the last. It lives as long as @machine.
 */
const char *pmufs_warning(const struct pmufs *machine, size_t index);
/*
 * The version of Linux that it follows, such as "6.12". The layer "machine:kernel=6.12" in @set
 * chooses one. The text lives as long as @machine.
 */
const char *pmufs_kernel(const struct pmufs *machine);
/* @machine may be NULL. */
void pmufs_free(struct pmufs *machine);

enum {
	PMUFS_EXPORT_ROOT = 1,      /* @path stands for "/", with sys/ and proc/ in it. */
	PMUFS_EXPORT_PMUS_ONLY = 4, /* As "pmufs export --pmus-only". */
	PMUFS_EXPORT_NO_LINKS = 8   /* As "pmufs export --no-links". */
};

/*
 * Writes plain files, whole or not at all, with @path standing for /sys. A name that ends in
 * ".tar" or ".tar.gz" gives an archive.
 */
int pmufs_export(const struct pmufs *machine, const char *path, unsigned int flags,
		 struct pmufs_error *error);

/*
 * Serves the tree through FUSE on the empty directory @dir, which stands for /sys, and returns once
 * it is readable. The server is a fork of the caller, so call this before starting threads. It has
 * its own copy of @machine, and outlives the caller unless it is unmounted.
 */
int pmufs_mount(const struct pmufs *machine, const char *dir, struct pmufs_error *error);
/* Undoes that, and waits for the server to end. */
int pmufs_unmount(const char *dir, struct pmufs_error *error);

/* The options of "pmufs run" of the same names. */
enum {
	PMUFS_RUN_UNPRIVILEGED = 1,
	PMUFS_RUN_NO_FUSE = 2,
	PMUFS_RUN_TREE_ONLY = 4,
	PMUFS_RUN_NO_NAMESPACES = 8
};

/*
 * Runs a program on the machine as "pmufs run" does, and waits for it and all its descendants.
 * @argv ends in NULL, and its first word is looked for in $PATH. The program has the caller's
 * descriptors and environment. @trace is NULL, or a file that gets a JSON line for each
 * perf_event_open. Gives the program's status as wait() does, so 0 if it succeeded.
 *
 * Each run starts from the machine as it was loaded. It is served by a fork of the caller, so no
 * other thread may hold a lock of stdio. The caller's own view of /sys does not change.
 */
int pmufs_run(struct pmufs *machine, const char *const argv[], const char *trace,
	      unsigned int flags, struct pmufs_error *error);
/*
 * The same, but a fork of the caller calls @function on the machine, and exits with its result.
 * @function must return or exit: it must not jump out, as a failed assertion of cmocka does.
 */
int pmufs_run_function(struct pmufs *machine, int (*function)(void *data), void *data,
		       const char *trace, unsigned int flags, struct pmufs_error *error);

struct pmufs_encoding {
	const char *pmu;    /* Lives as long as the machine. NULL if no PMU takes the event. */
	uint64_t config[4]; /* config to config3, which older headers lack. */
	union {
		struct perf_event_attr attr; /* Its size, and all that the event string sets. */
		uint64_t reserved[32]; /* Keeps the size the same with any kernel's headers. */
	};
};

/*
 * Encodes a perf event string, once for each PMU that it matches. Gives the number of encodings,
 * and stores the first @room of them.
 */
int pmufs_encode(const struct pmufs *machine, const char *event, struct pmufs_encoding *encodings,
		 size_t room, struct pmufs_error *error);

/* Word 0 is config and word 4 is config4, which encoding->config has no room for. Others are 0. */
uint64_t pmufs_encoding_config(const struct pmufs_encoding *encoding, unsigned int word);

/*
 * Turns an attr's type and config words into "pmu/terms/" and the event's name, which is NULL if
 * it has none. Either of @event and @name may be NULL. The caller frees both strings.
 */
int pmufs_decode(const struct pmufs *machine, uint32_t type, const uint64_t config[4], char **event,
		 char **name, struct pmufs_error *error);
/* The same for @count config words: 5 reach config4. Those that are left out are 0. */
int pmufs_decode_words(const struct pmufs *machine, uint32_t type, const uint64_t *words,
		       size_t count, char **event, char **name, struct pmufs_error *error);

#ifdef __cplusplus
}
#endif

#endif
