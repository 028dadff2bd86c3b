# An installation of the build under test, in a directory of the test file's own.

make_in_build() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$PMUFS_BUILD" "$@"
}

# Installs into $STAGE, and lets the shell, the compiler, the loader and bats find it there.
install_staged() {
	export STAGE=$BATS_FILE_TMPDIR/stage
	make_in_build install DESTDIR="$STAGE" >"$BATS_FILE_TMPDIR/install.log"
	PATH=$(staged_directory -type f -name pmufs):$PATH
	LD_LIBRARY_PATH=$(staged_directory -name libpmufs.so)
	PKG_CONFIG_PATH=$(staged_directory -name libpmufs.pc)
	BATS_LIB_PATH=$(staged_directory -path '*/bats/pmufs'):$BATS_LIB_PATH
	export LD_LIBRARY_PATH PKG_CONFIG_PATH BATS_LIB_PATH PKG_CONFIG_SYSROOT_DIR=$STAGE
}

# Prints the directory that holds what find's arguments select.
staged_directory() {
	find "$STAGE" "$@" -printf '%h\n'
}
