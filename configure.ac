AC_INIT([pmufs], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])

PKG_CHECK_MODULES([DEPS], [fuse3 >= 3.10 inih json-c libseccomp >= 2.5])
PKG_CHECK_MODULES([LIB_DEPS], [fuse3 inih json-c])
PKG_CHECK_MODULES([LIBARCHIVE], [libarchive >= 3.3.3])
AC_ARG_ENABLE([linked-libarchive],
	[AS_HELP_STRING([--enable-linked-libarchive], [link libarchive instead of loading it])])
AS_IF([test "$enable_linked_libarchive" = yes], [
	AC_DEFINE([LINK_LIBARCHIVE])
	LIB_DEPS_LIBS="$LIB_DEPS_LIBS $LIBARCHIVE_LIBS"
])
dnl Zydis has no pkg-config file.
AC_CHECK_DECL([ZydisDecoderDecodeFull], [], [AC_MSG_ERROR([Zydis 4 is missing])],
	[#include <Zydis/Zydis.h>])
AC_ARG_ENABLE([bundled-zydis],
	[AS_HELP_STRING([--enable-bundled-zydis], [load Zydis from ../lib/pmufs beside the program])])
AS_IF([test "$enable_bundled_zydis" = yes], [AC_DEFINE([BUNDLED_ZYDIS])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
	[AC_MSG_WARN([cmocka is missing: "make check" will not build])])
PKG_INSTALLDIR
AC_CHECK_PROG([LOWDOWN], [lowdown], [lowdown])
AS_IF([test -z "$LOWDOWN"], [AC_MSG_WARN([lowdown is missing: there will be no manual pages])])
AM_CONDITIONAL([HAVE_LOWDOWN], [test -n "$LOWDOWN"])

AC_CONFIG_FILES([Makefile lib/libpmufs.pc])
AC_OUTPUT
