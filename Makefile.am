ACLOCAL_AMFLAGS = -I build-aux/m4

profiledir = $(pkgdatadir)/profiles

AM_CPPFLAGS = -I$(srcdir) -D_GNU_SOURCE -DFUSE_USE_VERSION=35 -DPROFILE_DIR='"$(profiledir)"' \
	$(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wconversion

# Every object is compiled once, and serves the program, the library and the tests.
AM_LIBTOOLFLAGS = --tag=disable-static

bin_PROGRAMS = pmufs
noinst_LTLIBRARIES = libcore.la libkernel.la
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
EXTRA_DIST = LICENSE README.md dev docs .clang-format .clang-tidy
CLEANFILES =
INSTALL_DATA_HOOKS = install-profiles
UNINSTALL_HOOKS = uninstall-profiles
.PHONY: $(INSTALL_DATA_HOOKS) $(UNINSTALL_HOOKS)

libcore_la_SOURCES = \
	base/buf.c base/buf.h \
	base/error.c base/error.h \
	base/io.c base/io.h \
	base/json.c base/json.h \
	base/map.c base/map.h \
	base/mem.c base/mem.h \
	base/text.c base/text.h \
	emu/machine/attr.c emu/machine/attr.h \
	emu/machine/cache.c \
	emu/machine/count.c \
	emu/machine/cpuinfo.c emu/machine/cpuinfo.h \
	emu/machine/cpuset.c emu/machine/cpuset.h \
	emu/machine/decode.c emu/machine/decode.h \
	emu/machine/document.c emu/machine/document.h \
	emu/machine/driver.c emu/machine/driver.h \
	emu/machine/encode.c emu/machine/encode.h \
	emu/machine/file.c emu/machine/file.h \
	emu/machine/format.c emu/machine/format.h \
	emu/machine/generic.c emu/machine/generic.h \
	emu/machine/groups.c emu/machine/groups.h \
	emu/machine/inherit.c emu/machine/inherit.h \
	emu/machine/ini.c emu/machine/ini.h \
	emu/machine/instance.c emu/machine/instance.h \
	emu/machine/knob.c emu/machine/knob.h \
	emu/machine/limits.h \
	emu/machine/machine.c emu/machine/machine.h \
	emu/machine/match.c emu/machine/match.h \
	emu/machine/modifier.c emu/machine/modifier.h \
	emu/machine/node.c \
	emu/machine/pmu.c emu/machine/pmu.h \
	emu/machine/pmus.c emu/machine/pmus.h \
	emu/machine/profile.c emu/machine/profile.h \
	emu/machine/rule.c \
	emu/machine/terms.c emu/machine/terms.h \
	emu/machine/topology.c emu/machine/topology.h \
	emu/machine/value.c emu/machine/value.h \
	fs/canvas.c fs/canvas.h \
	fs/export.c fs/export.h \
	fs/export_archive.c \
	fs/graft.h \
	fs/graft_mount.c \
	fs/graft_plan.c \
	fs/live.c fs/live.h \
	fs/mount.c fs/mount.h \
	fs/procstat.c fs/procstat.h \
	fs/render.c fs/render.h \
	fs/render_cpu.c \
	fs/render_node.c \
	fs/render_pmu.c \
	fs/serve.c fs/serve.h \
	fs/serve_ops.c fs/server.h \
	fs/tree.c fs/tree.h
libcore_la_LIBADD = $(LIB_DEPS_LIBS)

libkernel_la_SOURCES = \
	emu/kernel/affinity.c emu/kernel/affinity.h \
	emu/kernel/backing.c \
	emu/kernel/call.c \
	emu/kernel/call_affinity.c \
	emu/kernel/call_fd.c \
	emu/kernel/call_open.c \
	emu/kernel/count.c \
	emu/kernel/domain.c \
	emu/kernel/filter.c emu/kernel/filter.h \
	emu/kernel/held.c \
	emu/kernel/host.c emu/kernel/host.h \
	emu/kernel/judge.c emu/kernel/judge.h \
	emu/kernel/judge_driver.c \
	emu/kernel/kernel.h \
	emu/kernel/meter.c emu/kernel/meter.h \
	emu/kernel/observer.h \
	emu/kernel/schedule.c emu/kernel/schedule.h \
	emu/kernel/supervisor.c emu/kernel/supervisor.h \
	emu/kernel/target.c emu/kernel/target.h \
	emu/kernel/watch.c emu/kernel/watch.h
libkernel_la_LIBADD = $(DEPS_LIBS)

pmufs_SOURCES = \
	cli/advice.h \
	cli/arguments.c \
	cli/channel.c cli/channel.h \
	cli/command.h \
	cli/decode.c \
	cli/encode.c \
	cli/export.c \
	cli/keeper.c cli/keeper.h \
	cli/list.c \
	cli/load.c \
	cli/main.c \
	cli/mount.c \
	cli/print.c \
	cli/run.c \
	cli/session.c cli/session.h \
	cli/trace.c cli/trace.h \
	cli/unmount.c
pmufs_LDADD = libkernel.la libcore.la

include $(srcdir)/am/capture.am
include $(srcdir)/am/conformance.am
include $(srcdir)/am/inspect.am
include $(srcdir)/am/install.am
include $(srcdir)/am/library.am
include $(srcdir)/am/robustness.am
include $(srcdir)/am/tests.am
include $(srcdir)/am/vendor.am
include $(srcdir)/am/verify.am

# The program looks for its profiles beside itself first, so a build runs where it is.
all-local:
	$(AM_V_at)test -e profiles || ln -s '$(abs_srcdir)/profiles' profiles

distclean-local:
	if test -L profiles; then rm profiles; fi

install-data-hook: $(INSTALL_DATA_HOOKS)
uninstall-hook: $(UNINSTALL_HOOKS)

list_profiles = (cd '$(srcdir)/profiles' && find . -name '*.ini')

install-profiles:
	$(list_profiles) | while read -r file; do \
		$(INSTALL_DATA) -D "$(srcdir)/profiles/$$file" "$(DESTDIR)$(profiledir)/$$file" || exit; \
	done

uninstall-profiles:
	$(list_profiles) | while read -r file; do rm -f "$(DESTDIR)$(profiledir)/$$file"; done
