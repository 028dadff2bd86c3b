/* PMUs that become one section. */
#pragma once

#include "capture/emit/emit.h"

#define NO_TYPE (-1)

struct member {
	const struct dump_pmu *pmu;
	int32_t number; /* The last one in its name, or -1. */
	int32_t type;   /* NO_TYPE if it has none that a profile can give it. */
	bool is_builtin;
};

struct fold {
	VEC(struct member) members; /* By number. */
	const char *prefix;         /* Of the names, around the number. */
	const char *suffix;
	const char *files;     /* The lines that are the same for all. */
	const char *driver;    /* A template, or NULL. */
	const char *base_keys; /* What the base profile adds to that. */
	bool is_core;
	bool has_cpumask; /* These two are what its driver gives. */
	enum level scope;
};

struct folds {
	struct fold **at;
	size_t n;
	size_t room;
};

/* In the order of their types. @driver and what follows it are not set. */
struct folds folds_find(struct lift *lift);
/* The lines of the files that are not the same for all members. */
void fold_put_varying(struct lift *lift, const struct fold *fold, struct buf *out);
/* A fold of one of the members. */
struct fold *fold_single(struct lift *lift, const struct fold *fold, const struct member *member);
/* The PMU's directory under devices/. */
const char *member_path(const struct member *member);
/* Whether the file at @path in a PMU is one that keys give, or that is left out. */
bool pmu_file_is_derived(const char *path);
/* Whether a node that a dump has is as good as the one that pmufs made, which may be NULL. */
bool node_is_same(const struct tree_node *dumped, const struct tree_node *made);

/* Sets the fold's driver and what follows from it, and includes the driver's file. */
void fold_choose_driver(struct lift *lift, struct fold *fold);

/*
 * Appends "per", "instances", "path", "scope" and "cpumask". False if one section can't put its
 * members where they are, which is never so for a single one.
 */
bool fold_put_place(struct lift *lift, const struct fold *fold, struct buf *out);
