/* Getting the right to mount without being root. */
#pragma once

#include "base/error.h"

/* Gives this process a user and a mount namespace of its own. It keeps its user and group ids. */
int enter_user_namespace(struct error *err);
