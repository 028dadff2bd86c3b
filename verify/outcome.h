/* How one case ended. */
#pragma once

#include "verify/diagnose.h"

/* It holds no pointers, since a worker sends it to verify's own process. */
struct outcome {
	struct diagnosis diagnosis;
	int status; /* As wait() gives it. */
	double seconds;
	char output[512]; /* The start of what the program printed. */
};
