# Each way to install, with the source gone. "./dev distcheck" makes the packages and runs this.
load ../system/helpers

does_its_job() {
	run -0 "$1/bin/pmufs" run skylake-sp --set cpu:count.instructions=12345 -- \
		perf stat -x, -e instructions true
	assert_line --regexp '^12345,,instructions'
	assert [ -s "$(find "$1/share/man" -name 'pmufs.1*')" ]
}

# Builds in the directory given, installs into ./prefix, and removes that directory.
install_from() {
	(cd "$1" && ./configure -q --prefix="$BATS_TEST_TMPDIR/prefix" CFLAGS=-O0 &&
		make -s -j"$(nproc)" install)
	rm -rf "$1"
}

@test "the tarball" {
	tar -xf "$PMUFS_SOURCE"/build-package/pmufs-*.tar.gz
	install_from pmufs-*/
	does_its_job prefix

	# shellcheck disable=SC2046
	cc "$PMUFS_SOURCE/examples/c/example.c" -Wl,-rpath,"$PWD/prefix/lib" \
		$(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs libpmufs cmocka)
	./a.out
}

@test "a git URL" {
	git clone -q "file://$PMUFS_SOURCE" clone
	autoreconf -i clone
	install_from clone
	does_its_job prefix
}

@test "the Debian package" {
	dpkg-deb --extract "$PMUFS_SOURCE"/build-package/pmufs_*.deb root
	does_its_job root/usr
}
