pmufs(1)

# NAME

pmufs - give perf tools any machine, from an INI profile

# SYNOPSIS

*pmufs* _COMMAND_ [_OPTION_]... [_ARGUMENT_]...

*pmufs* [_COMMAND_] *--help*

*pmufs* *--version*

# DESCRIPTION

pmufs serves a machine's PMUs, CPUs and nodes as Linux shows them in sysfs, and
answers *perf_event_open*(2) as that machine's kernel would. The programs under
test need no change. The counts of emulated events are synthetic: each is a
fixed number, or a rate on one of the host's events.

A _PROFILE_ is a regular file, or else a name that is looked up in *PMUFS_PATH*
and then among the bundled profiles. *pmufs-profile*(5) gives the format.

Results go to standard output, and messages to standard error.

# COMMON OPTIONS

Options may stand before or after the operands. Each command that loads a
machine takes the first three, and each of those may be repeated.

*--with* _PROFILE_
	Lay another profile over it, such as _quirks/watchdog_.

*--set* _SECTION_:_KEY_=_VALUE_
	Set one key. _SECTION_ is *machine*, a PMU's section, or *@core* for every
	core PMU.

*--events* [_PMU_=]_FILE_
	Read a vendor's JSON event list, or a directory of them. A core list goes to
	the core PMU, which must be named where there are two.

*--kernel* _VERSION_
	Give the machine the tree and the rules of this version of Linux: 6.1, 6.12
	or 7.3. Any other takes the nearest earlier one (6.1 at least), with a
	warning. It wins over the profile's *kernel*. Under *run*, *uname -r* shows
	it too; a whole release such as *6.12.43-amd64* is shown as it is typed.

*--json*
	Print JSON, with 64-bit values as hex strings. The commands that report
	take it.

*-h*, *--help*
	Show the command's options, and an example.

# COMMANDS

## list

List the bundled machines and quirks, and those in *PMUFS_PATH*.

## show PROFILE [PMU]

Draw the machine's sockets, nodes and CPUs, with each PMU where it belongs. With
a _PMU_, draw its fields, and list its events and rules.

## run PROFILE -- PROGRAM [ARGUMENT]...

Run a program on the machine. In a private mount namespace, the machine's PMUs,
CPUs and nodes replace the host's; the rest of _/sys_ stays. pmufs answers each
*perf_event_open*(2) of the program and its descendants, and ends when the last
of them has. It needs Linux 5.14, and root or user namespaces. It is no sandbox.

*--trace* _FILE_
	Write a JSON line for each *perf_event_open*(2).

*--explain*
	Say on standard error why an open is refused.

*--unprivileged*
	Apply the machine's *perf_event_paranoid*. Without this, the program counts
	as privileged.

*--cache*
	As for *mount*.

*--no-fuse*
	Use a read-only copy of the tree. This is also what happens where FUSE is
	missing.

*--tree-only*
	Leave *perf_event_open*(2) and CPU affinity to the host. This works under
	another seccomp listener.

## mount PROFILE DIR

Serve the tree through FUSE on the empty folder _DIR_, which stands for _/sys_,
and return once it is readable. The unlisted file
_DIR/.pmufs/counts/PMU/EVENT_ reads "VALUE ENABLED RUNNING", counted from its
first read.

*-f*, *--foreground*
	Stay in the foreground until the mount goes.

*--cache*
	Let the kernel cache the files. Reads are faster, but a file's size is that
	of its content, where sysfs would say a page. Powercap's energy stands still.

## unmount DIR

Undo a mount. *fusermount3 -u* and *umount*(8) work too.

## export PROFILE DIR

Write the tree as plain files, whole or not at all. A name that ends in _.tar_
or _.tar.gz_ gives an archive. _DIR_ must be absent, empty, or an export that
nobody has changed.

*--root*
	Write _sys/_ and _proc/_, for *lscpu --sysroot* and *HWLOC_FSROOT*.

*--pmus-only*
	Write only _bus/event\_source_ and the directories of its PMUs: a small tree
	to commit as a fixture.

*--no-links*
	Write a copy of its target in place of each symbolic link, for *go:embed* and
	checkouts on Windows. Left out are links that dangle or lead back up (such as
	_subsystem_) and, within a copy, links to a directory that has links itself.
	With *--pmus-only*, a PMU that lies deeper than _devices/NAME_ is only in
	_bus/event\_source_.

## encode PROFILE EVENT...

Turn event strings into attrs as perf 7 does, with a line for each PMU that
matches. A line shows config4 only if it is set. _EVENT_ is a list of groups, as in
*{cycles,instructions}:u*, and of these, each with modifiers if any:

- _NAME_ or _NAME_/_TERMS_/: a PMU's, generic, cache or software event;
- _PMU_/_TERMS_/, where _PMU_ may lack its number, be a pattern, or be *default_core*;
- *r*_HEX_ and _TYPE_:_CONFIG_;
- *mem:*_ADDRESS_[/_LENGTH_][:*rwx*], a breakpoint. One on code has the length 8.

Terms that steer *perf record*, such as *time* and *call-graph*, are checked and set
nothing. Unlike perf, *encode* refuses stray characters, and *period* together with
*freq*. It also refuses tracepoints by name, whose numbers only a running kernel
has, and perf's own events such as *duration_time*, which have no attr.

*--json* also gives each event's *scale* and *unit*, and the *cpus* on which a
system-wide count opens it.

## decode PROFILE TYPE CONFIG [CONFIG1 ... CONFIG4]

Turn an attr into _pmu/terms/_, with the event's name if it has one. _TYPE_ is a
number, or a PMU's name.

## verify [PROFILE]... -- CMD...

Test the event parser of _CMD_: run it on the machine once for each case, and
compare the attr that it opens with the right one. In its arguments, *{}* stands
for the event string, and *{pmu}*, *{terms}* and *{modifiers}* for the parts. A
terminal gets a progress bar and the findings, which are the failures grouped by
their cause. Anything else gets TAP. Where it can't see what _CMD_ opens, the exit
status is 2.

*--all*
	Test on every machine that *list* shows, but for those with a layout that no
	kernel has.

*--generate* _COUNT_
	Test on generated machines.

*--seed* _N_
	The first of their seeds. The default is 1.

*--filter* _PATTERN_
	Take only the cases with this in "MACHINE EVENT". May be repeated.

*--kind* _LIST_
	Take only these kinds of case. The default, also called *default*, is *one*,
	*maximum*, *pattern*, *too-large*, *decimal*, *combined*, *overlap*, *event*
	and *parameter*. *all* adds *instances*, *cpumask*, *modifier*, *override*,
	*flag* and *config*. A tool that takes only named events needs *--kind event*.

*--skip-kind* _LIST_
	Leave these kinds out.

*--brief*
	Show only the findings, each with a count, a small example and a command
	that repeats it.

*--stdout*
	Check the lines that _CMD_ prints, in the form of *encode*.

*-j*, *--jobs* _N_
	Run _N_ cases at a time. The default is 1.

*--timeout* _SECONDS_
	The time limit of a case. The default is 10.

*--expect* _FILE_
	Excuse the failures that match its lines. A line is a pattern for "MACHINE
	EVENT FAULT", and may name a kind. May be repeated.

*--save-failures* _FILE_
	Write the failures, as a file for *--expect*.

*--junit* _FILE_
	Also write the results as JUnit XML.

*--no-fuse*
	As for *run*.

*--cases*
	Print the cases and their answers, and run nothing.

## generate --seed N

Print the profile of a random, legal, awkward machine.

*--seed* _N_
	The same number gives the same machine, on every platform.

## capture [SOURCE]...

Write a profile of this host, or of the dumps, pastes and perf headers given.
A _SOURCE_ of *-* is standard input.

*-o*, *--output* _FILE_
	Write to _FILE_, not to standard output.

*--base* _PROFILE_
	Fill what the sources lack from _PROFILE_.

*--root* _PATH_
	Take this tree of a source that holds several. May be repeated.

*--script*
	Print shell commands with which a reporter makes a dump.

## check PROFILE...

Report what no real kernel would show.

## diff PROFILE PROFILE

Compare two machines by meaning. *--with*, *--set*, *--events* and *--kernel*
apply to the second.

## doctor

Try FUSE, namespaces, seccomp notification, *kcmp*(2), the kernel's version and
the paranoid level, and count one emulated event. Say which commands work on
this host, the fix for each that does not, and what stays the host's under
*run*.

# EXIT STATUS

*0*
	Success.

*1*
	A finding of *check*, *diff* or *verify*, or a command that *doctor* found
	not to work.

*2*
	Bad usage or input.

*run* gives the program's status; or 125 if pmufs itself failed, 126 if the
program can't be executed, and 127 if it is not found.

# ENVIRONMENT

*PMUFS_PATH*
	Folders of profiles, joined by colons.

For the program, *run* sets *PERF_CPUID* and *LIBPFM_FORCE_PMU* from the profile,
*HWLOC_ALLOW=all* and *SYSTEMD_DEVICE_VERIFY_SYSFS=0*. If the machine has more
CPUs than the host, it also sets *OMP_WAIT_POLICY=passive* and
*OMPI_MCA_mpi_yield_when_idle=1*, so that waiting threads don't spin. It changes
none that the user has set. A run inside a run tells the outer one's values from
the user's by their copies in variables that start with *PMUFS_SET*.

# EXAMPLES

Count on the memory controllers of a two-socket server:

```
pmufs run skylake-sp -- perf stat -a -e uncore_imc/cas_count_read/ sleep 1
```

See how a tool copes with two counters:

```
pmufs run zen4 --set cpu:counters=2 --explain -- perf stat -d true
```

List another machine's events, with no privilege:

```
pmufs export neoverse-n1 tree && SYSFS_PATH=tree perf list pmu
```

# SEE ALSO

*pmufs-profile*(5), *perf*(1), *perf_event_open*(2)
