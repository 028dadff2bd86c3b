/* What a profile may ask for. Each is above any real machine; pmufs-profile(5) lists them. */
#pragma once

enum {
	MAX_CPUS = 16384,
	MAX_NODES = 1024,
	MAX_CACHES = 256,
	MAX_CPU_SECTIONS = 1024,
	MAX_PMUS = 16384,
	MAX_TREE_ENTRIES = 4000000,
	MAX_TREE_BYTES = 512 << 20,
	MAX_DEPTH = 32,
	MAX_PATH_DEPTH = 64,
	MAX_PROFILE_SIZE = 64 << 20,
	MAX_FILE_SIZE = 1 << 20,
	MAX_GENERAL_COUNTERS = 48,
	MAX_FIXED_COUNTERS = 16,
};
