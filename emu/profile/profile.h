/* Reading a profile with its includes and the user's layers into one document. */
#pragma once

#include "emu/profile/document.h"

enum {
	PROFILE_VERSION = 1
};

/* What the user asked for. Only @name is required. */
struct profile_request {
	const char *name;      /* A file, or a name to look up. */
	bool by_name_only;     /* @name is never a file in the working directory. */
	const char *text;      /* If set, the profile itself; @name then only labels messages. */
	const char *bundled;   /* The directory of the bundled profiles. NULL: the installed one. */
	struct strings with;   /* Profiles to lay over it. */
	struct strings set;    /* SECTION:KEY=VALUE. */
	struct strings events; /* [PMU=]FILE. */
	const char *kernel;    /* The version of Linux, or NULL to leave that to the profile. */
	bool only_encodes;     /* No event will be opened, so rules and rates may be left out. */
};

/* Fills the empty @document. [machine] always exists in it, as do the kernel's own PMUs. */
int profile_read(const struct profile_request *request, struct document *document,
		 struct error *err);
