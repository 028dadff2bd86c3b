/* The namespaces of the program that runs on a machine. */
#pragma once

#include "base/error.h"

/* Gives this process a mount namespace of its own, in a user namespace if it needs one. */
int namespace_enter(struct error *err);
