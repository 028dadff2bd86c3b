pmufs-profile(5)

# NAME

pmufs-profile - the INI file that describes a machine to pmufs

# DESCRIPTION

A profile describes a machine's CPUs, its PMUs and the rules of their drivers.
A key with a slash is a file, and its value is the file's content. Everything
else has a default, so three lines make a machine.

```
[machine]
description = Four nodes, two memory controllers on each
source = event codes are invented
nodes = 4
cores = 16

[pmu cpu]
context = core
type = 4
counters = 8
format/event = config:0-7
events/cpu-cycles = event=0x3c
events/instructions = event=0xc0
count.cpu-cycles = 2.3 * task-clock

[pmu mem_ctlr]
per = node
instances = 2
path = system/node/node{node}/mem_ctlr{i}
format/event = config:0-7
events/reads = event=0x01
```

# SYNTAX

A profile is UTF-8 text with lines of any length. Indentation, line endings, a
byte order mark and the letter case of keywords change nothing. Names of PMUs,
files, fields and events keep their case.

A comment starts at a *;* or *#* that begins the line or follows a space,
outside double quotes. *description* and *source* run to the end of their line.

A key ends at the first *=*. A key or a section's name that holds a space, an
*=* or an unprintable byte is written in double quotes, with the escapes \\n,
\\t, \\r, \\0, \\\\, \\" and \\xHH. Quotes alone never change a value.

Numbers are decimal or 0x hex. A LIST is written as the kernel does, such as
*0-3,8*; a list of CPUs may also be *all*.

## Files

A file holds its value and a newline. A value that starts with one of these
words means something else:

*!exact* "TEXT"
	Just these bytes, with the escapes above and no newline added.

*!each* TEXT
	TEXT and a newline, with the section's placeholders filled in. *{{* is a
	brace.

*!list* WORD...
	A word and a newline for each instance or CPU in turn, starting over when
	the words run out.

*!link* TARGET
	A symbolic link. It is relative, has *..* only at its start, and stays
	inside the tree. It may dangle.

*!folder*
	An empty folder.

*!error* ERRNO
	A file whose read fails. An export holds an empty file instead.

*!mode* OCTAL VALUE
	Any of the above, with these permissions. A writable file keeps what is
	written to it.

*!remove*
	No such file or folder, whether it was inherited or is one that pmufs
	makes. *events/ = !remove* drops every event given so far.

Files are served as written, so a profile can hold a malformed one, and a file
given outright, such as *./type*, replaces the one that pmufs would make.

## Layers

*include*, *like*, *--with* and *--set* lay one text over another. A later key
wins and files merge. Keys that repeat accumulate: later layers are tried first,
and the lines of one layer from the top down. An empty value clears a repeating
key, and gives any other key its default back. *remove = yes* drops a PMU, a
template, a cache or a node.

## Versions of Linux

A header that ends in *since* VERSION, *before* VERSION or both applies only if
the machine's *kernel* is that version or later, or is earlier than it. So a
profile states a difference between versions once:

```
[template my-core]
counters = 4

[template my-core since 6.12]
format/metric = config1:0-3
reject = metric>8: EINVAL

[pmu my_memory since 6.12 before 7.3]
```

Each such section is a layer of its own, over the plain sections of its file
and under the next file. A PMU keeps the place of its first section in the
order of registration. VERSION may be any version, such as the one that made
the change, and is compared with the one that the machine follows: *since 6.7*
holds on 6.12 and 7.3. *version*, *include* and *kernel* can't be in such a
section.

# [machine]

*version*
	Of the format: 1, the default. A later one is refused.

*description*, *source*
	One line each. *source* says where the facts come from and what is invented.
	The outermost profile's are used; *--with* does not change them.

*include* (repeats)
	Another profile, read first, and only once. It is looked for beside the
	including file, then by name in *$PMUFS_PATH* and among the bundled ones.

*sockets*, *nodes*, *cores*, *threads*
	Sockets and nodes in all, cores per socket, threads per core. Defaults: 1,
	one per socket, 4, 1.

*numbering*
	*spread* (default) numbers every core's first thread, then the second, as
	on x86. *adjacent* numbers a core's threads in a row.

*offline*, *possible*
	Lists of CPUs.

*cpuid*
	As *PERF_CPUID* spells it.

*libpfm*
	The model's name in libpfm4, for *LIBPFM_FORCE_PMU*.

*paranoid*, *nmi_watchdog*
	The sysctls. Defaults: 2 and 0. *paranoid = 3* bars every unprivileged event,
	which is a patch of Debian's kernels: Linux itself treats 3 as 2.

*kernel*
	The version of Linux whose tree and rules the machine has: *6.1* (default),
	*6.12* or *7.3*. Any other, or a whole release as *uname -r* prints it,
	takes the nearest earlier one (6.1 at least), with a warning if that is
	another version. The last layer that has the key decides for all layers.

*attr_size*
	The size of the kernel's perf_event_attr: 64 to 176. Default: 128, 136 and
	176 for *kernel = 6.1*, *6.12* and *7.3*; and 136, which holds config3,
	where no kernel is named.

*layout*
	*standard*, or *event-folders* for the layout proposed in 2010: a PMU has
	*event_source_id* in place of *type*, an event is a folder that holds its
	encoded *config*, and instances share the first one's *events* by a link.

*shuffle*
	A seed other than 0 lists the folders of a mount in a shuffled order.

*events* (repeats)
	A vendor's event list, as for *--events*: [PMU=]FILE. FILE is relative to
	the profile, and may be a directory of lists.

*publish_events*
	*yes* also shows the events of those lists in *events/*.

# [pmu NAME], [template NAME]

A template takes the same keys as a PMU, and only serves *like*. *[pmu @core]*
applies to every core PMU: those with *context = core* or a *generic* key.
*software*, *tracepoint* and *breakpoint* are on every machine unless removed,
and pass to the host.

*like*
	Starts from other PMUs or templates, named with spaces between; later ones
	win. A PMU does not hand on its *name*, *path*, *type* or *numbers*.

*per*, *instances*
	*machine* (default), *socket*, *node*, *die* or *cluster*, and how many on
	each (default 1).

*numbers*
	A LIST of the values that {n} takes. Default: from 0 up.

*name*
	The name on the bus. Default: NAME for one instance, NAME\_{n} for several.

*path*
	The folder, under *devices/*. Default: the name.

*type*
	Default: the lowest free number from 6. Instances count up from one number,
	or take theirs from a LIST, in its order.

*scope*
	What one counter covers: *thread*, *core*, *cluster*, *cache* (the last
	level), *die*, *node*, *socket* or *machine*. Default: *per*'s unit, or
	*socket* where that is *machine*. With *context = cpu*, or where *scope* is
	given, *cpumask* is the first online CPU of each unit that the instance
	serves.

*cpumask*, *cpus*
	Lists of CPUs, given outright. They follow hotplug. *cpumask = none* leaves
	the file out.

*format/F*, *events/E*, *caps/C*, *./FILE*
	Files. An event is a list of terms, or a bare number, which is *config*.

*host*
	Under *run*, events pass to the host's PMU of this name.

*count.EVENT*
	FACTOR \* HOST-EVENT, or a fixed number. EVENT is a name from *events/* or
	an event list, a generic event's name, or rHEX. HOST-EVENT is one of perf's
	software or generic events, or PMU/TERMS/ on the host. Default: a steady
	rate on the host's clock, different for each config. A template may give
	counts for events that a PMU lacks.

	A fixed count is what each descriptor reads once its event has run since it
	was opened or reset, and 0 before. Multiplexing scales it by time_running /
	time_enabled. It adds up over CPUs and does not grow between intervals.

In *name*, *path* and *!each*, {n} counts across the machine and {i} within the
unit; {socket} and {node} are the instance's, and {cpus} lists the CPUs that it
serves.

## Driver rules

*context*
	*cpu* (default) counts per CPU only. *core* counts tasks too, and takes
	generic and cache events, and raw ones if no PMU has type 4. *task* counts
	tasks too, and takes only events of its own type. *software* counts tasks too
	and joins any group. It sets these defaults:

[[ *context*
:[ *other_cpu*
:[ *sampling*
:[ *exclude*
|  cpu
:  move
:  EINVAL
:  EINVAL
|  core, task
:  ENOENT
:  yes
:  any
|  software
:  ENOENT
:  EINVAL
:  EINVAL

*other_cpu*
	For a CPU that *cpus* or *cpumask* lacks: *move*, or an errno.

*sampling*
	*yes*, *required*, or an errno. EOPNOTSUPP is a PMU without an interrupt,
	which the kernel notices after the driver's own checks.

*exclude*
	*any*, or ERRNO[:BITS] to refuse some of *user*, *kernel*, *hv*, *idle*,
	*host* and *guest* (default: all six).

*unlisted*
	For a config that matches no file in *events/*: *accept* (default), or an
	errno.

*generic* (repeats)
	ID=CONFIG pairs, with commas between. ID is perf's name of a generic or
	cache event (*cycles*, *L1-dcache-load-misses*), a generic event's number,
	or \* for all that are left. CONFIG is a number, CONFIG/CONFIG1, the name
	of an event, or an errno. An ID that is not listed takes the file of its
	name in *events/*, and failing that ENOENT.

*extended_type*
	*no* refuses generic events that name this PMU in their upper 32 bits.

*max_precise*
	The highest precise_ip that opens. Default: *caps/max_precise*, or any.

*counters*, *fixed*, *taken*
	General counters (default 0, no limit), fixed counters, and general
	counters that somebody else holds; all per instance. Where the fixed counters'
	numbers have a gap, *fixed* is their list, such as *0-2,4-6*.

*ignore* (repeats)
	MATCH: MASK. The driver drops these bits of *config*, so the other rules and
	the count do not see them. Every match applies.

*place* (repeats)
	MATCH: COUNTERS, where COUNTERS lists general counters (*0-3*, or *any*)
	and fixed ones (*f2*). *none* is an event that needs no counter, and
	*nowhere* one that no counter takes. The first match wins. Default: *any*.
	These words may follow the list:

	- *pair*: the event takes two general counters;
	- *overlap*: it is tried on its next counter if a later event finds none
	  (see *assign*);
	- *force*: it counts even if other events hold its registers.

*narrow* (repeats)
	MATCH: COUNTERS. Of the counters that *place* gives, only these are left.
	Every match applies.

*register* (repeats)
	MATCH: NAMES [VALUE]. The event needs one of these registers, which the PMU
	has once; NAMES are yours to choose, with commas between. It takes the first
	that is free or already holds its VALUE, a number or an operand. Without a
	VALUE it shares with no other event. A group that is short of a register is
	refused, and separate events take turns. For each register the first match
	wins, and an event takes its first eight.

*assign*
	*any-fit* (default): events fit if there is any way to give each a counter.
	*constrained-first*, as on x86: those with the fewest counters choose first,
	and each keeps its first idle counter, a fixed one if it can. A *pair* is
	then a listed counter and the next.

*group_check*
	*strict* (default): a new group must fit an empty PMU, leaving out only
	disabled siblings. *enabled*: every member that is disabled without
	enable_on_exec is left out. *all*: none is. *none*: a group that is too large opens, and
	never runs.

*exclusive*
	*yes* refuses a second event that overlaps a first, with EBUSY.

*reject* (repeats)
	MATCH: ERRNO [WHY]. The first match wins.

*needs* (repeats)
	MATCH: *leader*|*member* CONFIG[&MASK] ERRNO [WHY]. The event's group must be
	led by, or already hold, an event of this PMU with that config.

*forward* (repeats)
	MATCH: PMU CONFIG. The event opens on another PMU instead, with that
	*config*. With ERRNO [WHY] in the place of CONFIG, that PMU refuses it. Either
	fails with EOPNOTSUPP on a machine that lacks the PMU.

*hw.NAME*
	An operand for the rules to use by this name: OPERAND[&MASK], a number, or
	bits as a format file gives them (*config:57-62*). It needs no file, and a
	later layer can change it under the rules of an earlier one.

A driver checks *forward*, *other_cpu*, *max_precise*, *sampling*, *generic*,
*ignore*, *reject*, *unlisted*, *needs*, its counters and registers, and
*exclude*, in that order. A *reject* that looks at no config word, nor at
*is.mapped*, also comes before *generic*.

A MATCH is *any*, or conditions joined by commas, all of which must hold. Each
is OPERAND[&MASK], one of *=*, *!=*, *<* and *>*, and a number; or a bare operand
(not zero), or *!* and one. *=* and *!=* also take several numbers and ranges, as
in *0x2e|0xd0-0xdf*. *~*MASK is every other bit. An operand is one of:

- a format field, or *config* to *config4*, after generic events are mapped;
- *attr.NAME*, a member of perf_event_attr as it was requested, such as
  *attr.precise_ip*, *attr.sample_type* or *attr.type*;
- *is.task*, *is.sampling*, *is.unprivileged*, *is.generic* (type 0 or 3),
  *is.leader*, *is.leader_sampling* (the group's leader samples) or *is.foreign*
  (on a CPU that the instance does not serve);
- *is.mapped*, which holds unless the event is a generic one that has no config;
- *branches*, the *branch_sample_type* of an event that samples a branch stack,
  with the event's own privilege levels if it names none, and otherwise 0;
  *leader_branches* is its leader's;
- *has.PATH*, whether the profile gives the PMU that file, such as
  *has.format/in_tx*;
- *hw.NAME*;
- *paranoid*, the sysctl, with -1 read as 0.

```
reject = attr.precise_ip, !is.sampling: EINVAL a precise event must sample
place = event=0x00, umask=0x03: f2
place = event=0xd0-0xdf: 0-3
register = event=0xb7: offcore0,offcore1 config1
```

## Faults

*fault.open* (repeats)
	MATCH: ERRNO [*nth=*N] [WHY]. Fails every matching open that would have
	succeeded, or only the Nth.

*fault.zero* (repeats)
	MATCH. The count stays zero.

*fault.no_samples* (repeats)
	MATCH. Sampling opens and maps, and never fires.

A file whose read fails is written with *!error*.

## Recognising a driver

*match* (repeats; templates only, not inherited)
	PATTERN [FILE[=PATTERN]]... [*cpuid=*PATTERN] [*rank=*N]. *capture* gives
	the template to a PMU whose name fits the shell pattern and that has those files. The
	match with the highest rank (0 to 9, default 0) wins, then the one with the
	most conditions, then the one with the longest pattern.

## Vendor event lists

*vendor.unit*
	The units of a vendor's list that this PMU counts, with commas between.
	A unit that no PMU claims goes to those that perf gives it to, by name.

*vendor.field.JSON-FIELD*
	The format field that takes a field of the list, with an optional shift:
	*vendor.field.UMaskExt = umask<<8*. A config word will do too, and *!ignore*
	drops the value. Default: the usual one, if the PMU has it, such as *event*
	for EventCode and *cmask* for CounterMask.

*vendor.msr.ADDRESS*
	The format field that takes MSRValue where MSRIndex is ADDRESS. Default: the
	usual one for Intel's offcore, load-latency and frontend registers.

*vendor.generic.EVENT*
	The generic event whose config EVENT takes, in place of its own code, where
	the list puts it on a fixed counter.

# [topology]

For machines that *sockets*, *cores* and *threads* can't describe. Whichever of
the two forms comes in the later layer is used.

*core*, *cluster*, *die*, *socket*, *node*, *book*, *drawer*
	GROUPS. The CPUs of *core* are the machine's present CPUs. Defaults: a
	cluster is a core, a die and a node are a socket, there is one socket, and
	there are no books or drawers. *none* leaves out the files of any level but
	*core* and *socket*.

*core_id*, *cluster_id*, *die_id*, *socket_id*, *node_id*, *book_id*, *drawer_id*
	A LIST of the groups' ids, in their order, which starts over when it runs
	out and may hold -1. Default: from 0 up; cores start over on each socket.

*caches*
	*none* leaves out the default caches.

GROUPS is the name of another level, or terms with spaces between:

[[ *Term*
:[ *Groups*
|  0-3,8
:  one
|  0-7/2
:  runs of two: 0-1, 2-3, 4-5, 6-7
|  0-7%4
:  dealt out to four: 0,4 then 1,5 and so on
|  0-7/2%2
:  runs of two, dealt out to two: 0-1,4-5 and 2-3,6-7

```
[topology]
core = 0-15/2 16-23/1
cluster = 0-15/2 16-23/4
```

# [cache NAME]

A CPU's caches are numbered in the order of their sections. A profile with no
such section gets private L1 and L2 caches and an L3 on each socket.

*level*, *type*
	A number, and *data*, *instruction* or *unified* (default).

*size*, *line*, *ways*
	Bytes, with K, M or G; bytes; a number. Each gives its file, and the three
	together *number_of_sets*.

*shared*, *cpus*
	GROUPS (default *core*), and the CPUs that have this cache (default all).

*id*
	A LIST of ids, or *none*. Default: from 0 up within a level and type.

*./FILE*
	Files in *cache/indexN*.

# [node LIST]

Describes those nodes, and adds any that has no CPU.

*memory*
	Bytes, with K, M, G or T. Default 16G.

*distances*
	To each node, with spaces between. Default: 10 to itself, 12 within a socket
	and 21 to the others.

*./FILE*
	Files in *nodeN*.

# [cpus LIST]

*./FILE*, *FOLDER/FILE*
	Files in each *cpuN*, such as *./cpu_capacity*.

*info.NAME*
	A value, or a *!list*, for the placeholder {NAME}.

The other placeholders are {cpu}, {core_id}, {socket_id}, {node}, {siblings} and
{cores} (online CPUs and cores on the socket), and {online} (CPUs in all).

# [cpuinfo]

The text of _/proc/cpuinfo_, in order. The last layer that has this section
gives all of it. Values take the escapes and placeholders above, and an empty
one is an empty line.

*line* (repeats)
	A line that is written once.

*each* (repeats)
	A run of these is written for each online CPU.

```
[cpuinfo]
each = processor\\t: {cpu}
each = CPU part\\t: {part}
each =

[cpus 0-3]
info.part = 0xd03
```

# [sys]

Any other file, by its path under _/sys_. Paths that start with *.pmufs* are
refused, and the folders *devices/system/cpu* and *bus/event_source* must stay.

```
[sys]
class/hwmon/hwmon0/name = coretemp
bus/pci/devices/0000:03:00.0 = !link ../../../devices/pci0000:00/0000:03:00.0
```

*run* adds them to the host's _/sys/bus_, _/sys/class_ and _/sys/devices_. They
replace an entry of the host only among its PMUs, CPUs, nodes, PCI devices,
hwmon and drm. *run* leaves out any other, with a warning.

# DERIVED FILES

These follow from the rest of the profile. None is made where the profile gives
a file of that name itself, or has *!remove* for it or for a directory above it.

*class/powercap*, *devices/virtual/powercap*
	If the PMU *power* has the event *energy-pkg*, there is a zone for each CPU
	of its *cpumask*. The events *energy-cores*, *energy-gpu* and *energy-ram*
	are zones inside each, and *energy-psys* is one beside them. Under *run* and
	*mount*, a zone's *energy_uj* counts what its event does, from its first
	read on. In an export, with *--cache* and without FUSE it stays 0. There are
	no power limits. A profile that gives any file in either directory gets no
	derived zones.

*cpuN/cpufreq*
	If a CPU has this directory, it also gets *scaling_governor* (performance),
	*scaling_available_governors*, *scaling_driver* (pmufs),
	*scaling_setspeed*, *related_cpus*, *affected_cpus*, and the link
	*cpufreq/policyN*. The governor can be set to any available one, which
	changes nothing else.

*nodeN/numastat*
	All its counts are 0.

*devices/system/memory*, *nodeN/memoryN*
	The nodes' memory lies end to end from address 0, in blocks of 2 GiB. Blocks
	are smaller, down to 128 MiB, if the machine has less than 64 GiB and a node
	needs it. They are larger if there would be more than 512. A profile that
	gives any of these files gets no derived blocks.

*/proc/meminfo*
	Its total is that of the nodes. Under *run*, the other amounts are the
	host's, since a program can get no more than the host has. They shrink in
	proportion if the machine has less memory. A machine with no nodes keeps the
	host's file.

# LIMITS

[[ *What*
:] *Limit*
|  CPUs
:  16,384
|  Caches, *[cpus]* sections
:  256, 1,024
|  Nodes, *[node]* sections
:  1,024, 4,096
|  PMUs
:  16,384
|  Entries in the tree
:  4,000,000
|  Content of the tree
:  512 MiB
|  The machine in memory, without its tree
:  512 MiB
|  Sections of one file
:  65,536
|  *include* lines
:  4,096
|  Conditions of a MATCH
:  256
|  *hw.* keys, registers of a PMU
:  256, 32
|  Registers in one *register* rule
:  4
|  Placeholders in a value
:  256
|  Placeholders filled in, for the tree or _cpuinfo_
:  1,000,000
|  FACTOR of a count
:  1e12
|  Depth of *include* or *like*
:  32
|  Size of a profile or an event list
:  64 MiB
|  Objects and arrays in an event list
:  1,000,000
|  Size of a file in the tree, or of a *!list*
:  1 MiB
|  General, fixed counters of a PMU
:  48, 16

# SEE ALSO

*pmufs*(1), *perf_event_open*(2)
