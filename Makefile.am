ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -DFUSE_USE_VERSION=35 -DPROFILE_DIR='"$(profiledir)"' \
	$(DEPS_CFLAGS) $(LIBARCHIVE_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wconversion

# Every object is compiled once, and serves the program, the library and the tests.
AM_LIBTOOLFLAGS = --tag=disable-static

check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
EXTRA_DIST = LICENSE README.md action.yml dev docs .clang-format .clang-tidy .flake8
CLEANFILES =

include $(srcdir)/am/program.am
include $(srcdir)/am/library.am
include $(srcdir)/am/profiles.am
include $(srcdir)/am/install.am
include $(srcdir)/am/tests.am
include $(srcdir)/am/oracle.am
include $(srcdir)/am/fuzz.am
include $(srcdir)/am/sanitize.am
include $(srcdir)/am/bench.am
