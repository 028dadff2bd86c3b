/* Machines from a few lines of text, for a test that needs one at a time. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "emu/machine/machine.h"
#include "emu/profile/profile.h"
#include "fs/tree.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Loads and renders the profile "p", or fails the test. Each call frees the last one's machine. */
struct machine *load(const char *text);
struct machine *load_request(const struct profile_request *request);
/* Why the profile "p" is refused. Fails the test if it is not. */
const char *refusal(const char *text);

/* A path from the last machine's /sys; NULL if it has none. */
const struct tree_node *node_at(const char *path);
/* That file's content or that link's target. Fails the test if there is none. */
const char *content_of(const char *path);

#define assert_has(text, part) assert_has_at(text, part, __FILE__, __LINE__)
void assert_has_at(const char *text, const char *part, const char *file, int line);
