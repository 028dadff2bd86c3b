# tools/lint-layout, on small projects with one fault each.
load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	git init -q
}

# write FILE LINE...
write() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

lint() {
	"$PMUFS_SOURCE/tools/lint-layout" "$@"
}

@test "includes may run down, and not up" {
	write base/text.h ''
	write fs/tree.h '#include <stdio.h>' '#include "base/text.h"'
	write fs/serve/mount.h '#include "fs/tree.h"'
	write capture/read/paste.c '#include "fs/serve/mount.h"'
	write tests/unit/mount.c '#include "fs/serve/mount.h"'
	run -0 lint fs/tree.h fs/serve/mount.h capture/read/paste.c tests/unit/mount.c

	write fs/walk.c '#include "base/text.h"' '#include "serve/mount.h"'
	run -1 lint fs/walk.c
	assert_output 'fs/walk.c:2: fs/ may not include fs/serve/mount.h: fs/serve/ is above it'
}

@test "a new directory needs its place in the table" {
	write emu/new/thing.c ''
	run -1 lint emu/new/thing.c
	assert_output --partial 'add it to the table'
}

@test "a circle of modules is reported in the given files that are on it" {
	write base/a.h ''
	write base/a.c '#include "base/a.h"' '#include "base/b.h"'
	write base/b.h '#include "base/c.h"'
	write base/c.h ''
	write base/c.c '#include "base/a.h"'
	write base/user.c '#include "base/a.h"'
	run -1 lint base/a.c base/user.c
	assert_output 'base/a.c:2: includes run in a circle: base/a -> base/b -> base/c -> base/a'
}

@test "a tag is defined once, however often it is named" {
	write base/a.h 'struct tally {' 'int n; };'
	write cli/b.c 'struct tally;' '/* struct tally { */' 'char *s = "struct tally {";' \
		'struct tally t = (struct tally){ 0 };'
	run -0 lint base/a.h cli/b.c

	write cli/c.c '/*' '*/' 'static union tally' '{ int n; } t;'
	run -1 lint cli/b.c cli/c.c
	assert_output "cli/c.c:3: the tag 'tally' is also defined at base/a.h:1"
}
