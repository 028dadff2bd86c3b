load helpers
load staged

setup_file() {
	install_staged
}

@test "the installed program finds its profiles" {
	run -0 command -v pmufs
	assert_output --partial "$STAGE"
	run -0 pmufs encode skylake-sp --with quirks/config3 wide/requests/
	assert_output --regexp '^wide type=[0-9]+ config=0x1 '
	diff -r "$PMUFS_SOURCE/profiles" "$(staged_directory -name skylake-sp.ini)" --exclude='*.md'
}

@test "both manual pages are installed, and format with no warning" {
	local page
	for page in pmufs pmufs-profile; do
		run -0 --separate-stderr man --warnings -M "$(staged_directory -name man1)" "$page"
		assert_line --regexp "^ +$page - "
		assert_equal "${stderr?}" ''
	done
}

@test "the library exports what its header declares, with a version, and nothing else" {
	run -0 nm -D --defined-only --format=just-symbols "$LD_LIBRARY_PATH/libpmufs.so"
	assert_equal "$(sed -n '/^PMUFS_/!s/@@PMUFS_.*//p' <<<"$output" | sort)" \
		"$(grep -o '\bpmufs_[a-z_]*(' "$PMUFS_SOURCE/lib/pmufs.h" | tr -d '(' | sort -u)"
	assert_equal "$(grep -v 'PMUFS_' <<<"$output")" ''
}

@test "the header stands alone in strict C" {
	# shellcheck disable=SC2046
	cc -std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only $(pkg-config --cflags libpmufs) \
		-x c - <<<'#include <pmufs.h>'
}

@test "the program, the pkg-config file and the Debian package have one version" {
	run -0 pmufs --version
	assert_output "pmufs $(pkg-config --modversion libpmufs)"
	assert_output "$(sed -n '1s/ (\(.*\)).*/ \1/p' "$PMUFS_SOURCE/debian/changelog")"
}

@test "uninstall leaves no file" {
	cp -a "$STAGE" copy
	make_in_build uninstall DESTDIR="$PWD/copy"
	run -0 find copy ! -type d
	assert_output ''
}
