"""Measures pmufs beside a baseline, in one run. Use "./dev bench [--update] [ROW]...".

The two sides of a ratio take turns, and each side's median counts. It needs FUSE, perf, a C
compiler, umockdev-run and the project's git history. A missed target is marked, and only a row that
can't run is a failure. --update writes the figures into docs/performance.md.
"""
import argparse
import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator

from results import Results, spell

SOURCE = Path(__file__).resolve().parents[2]
RELEASE = "84ffbad"
LARGEST = "sierra-forest"  # Of the bundled machines, it has the most CPUs.
TYPE_FILE = "bus/event_source/devices/software/type"

results = Results()
report = results.report
report_ratio = results.report_ratio


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds_of(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return time.perf_counter() - start


def probed(*command: str) -> float:
    return float(output_of(*command)) / 1e9


def path_of(program: str) -> str:
    """A search of $PATH would add to a baseline's time, and flatter the ratio."""
    path = shutil.which(program)
    if not path:
        raise OSError(f"{program} is not installed")
    return path


def seconds_of_short(program: str, *arguments: str) -> float:
    """Python itself takes about as long to start a program as "true" runs."""
    return probed("probe", "exec", path_of(program), *arguments)


def medians(turns: int, *sides: Callable[[], float]) -> list[float]:
    times = [[side() for side in sides] for _ in range(turns)]
    return [statistics.median(column) for column in zip(*times)]


def write_profile(name: str, cpus: int, pmus: int, events: int) -> str:
    """No two PMUs or events are alike, so pmufs can share nothing between them."""
    lines = ["[machine]", f"sockets = {max(cpus // 205, 1)}", f"cores = {min(cpus, 205)}"]
    for pmu in range(pmus):
        lines += [f"[pmu box{pmu}]", "format/event = config:0-31"]
        lines += [f"events/e{n} = event={n:#x}" for n in range(pmu * events, (pmu + 1) * events)]
    Path(name).write_text("\n".join(lines) + "\n")
    return name


@contextlib.contextmanager
def mounted(profile: str) -> Iterator[Path]:
    """Mounts on "mnt", and gives the server's directory in /proc."""
    os.makedirs("mnt", exist_ok=True)
    with subprocess.Popen(["pmufs", "mount", "-f", profile, "mnt"]) as server:
        try:
            while not os.path.exists(f"mnt/{TYPE_FILE}"):
                if server.poll() is not None:
                    raise OSError("pmufs mount failed")
                time.sleep(0.001)
            yield Path(f"/proc/{server.pid}")
        finally:
            server.terminate()


def status_of(process: Path, field: str) -> int:
    return int((process / "status").read_text().split(f"\n{field}:")[1].split()[0])


def row_start() -> None:
    true = path_of("true")
    unshare = ["unshare", "--mount"] if os.geteuid() == 0 else ["unshare", "--mount", "--map-root-user"]
    run, unshared, encode, bare = medians(
        15,
        lambda: seconds_of_short("pmufs", "run", LARGEST, "--", true),
        lambda: seconds_of_short(*unshare, true),
        lambda: seconds_of_short("pmufs", "encode", LARGEST, "cycles"),
        lambda: seconds_of_short(true),
    )
    report_ratio(f"`run {LARGEST} -- true` / `unshare -m true`", run, unshared, 4)
    report_ratio(f"`encode {LARGEST} cycles` / `true`", encode, bare, 4)


def row_umockdev() -> None:
    """Each PMU has 25 files: type, cpumask, a format and 22 events."""
    profile = write_profile("start.ini", 4, 200, 22)
    output_of("pmufs", "export", profile, "start")
    with open("start.umockdev", "w") as record:
        for pmu in Path("start/devices").glob("box*"):
            print(f"P: /devices/{pmu.name}\nE: SUBSYSTEM=event_source", file=record)
            for file in [pmu / "type", pmu / "cpumask", *pmu.glob("format/*"), *pmu.glob("events/*")]:
                print(f"A: {file.relative_to(pmu)}={file.read_text().strip()}\\n", file=record)
            print(file=record)
    ours, theirs = medians(
        3,
        lambda: seconds_of_short("pmufs", "run", profile, "--", "true"),
        lambda: seconds_of("umockdev-run", "-d", "start.umockdev", "--", "true"),
    )
    figures = f"{spell(theirs)} / {spell(ours)}"
    work = "`umockdev-run` / `run`, of `true` on 200 PMUs of 25 files"
    report(work, figures, f"{theirs / ours:.0f}", ">= 150", theirs >= 150 * ours)


def row_file() -> None:
    probe = ("probe", "file", f"/sys/{TYPE_FILE}")
    real, plain, cached = medians(
        5,
        lambda: probed(*probe),
        lambda: probed("pmufs", "run", "skylake-sp", "--", *probe),
        lambda: probed("pmufs", "run", "--cache", "skylake-sp", "--", *probe),
    )
    report_ratio("Open, read and close a file / in the real sysfs", plain, real, 4)
    report_ratio("The same with `--cache`", cached, real, 1.1)


def on_two_cpus() -> tuple[str, ...]:
    return "taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))


def row_counter() -> None:
    pinned = on_two_cpus()
    ours, bare, in_place = medians(
        7,
        lambda: probed(*pinned, "pmufs", "run", "skylake-sp", "--", "probe", "counter"),
        lambda: probed(*pinned, "probe", "notify"),
        lambda: probed(*pinned, "probe", "notify-sync"),
    )
    report_ratio("Read a counter / a seccomp notification, answered at once", ours, bare, 1.5)
    report_ratio("The same / one with `SYNC_WAKE_UP`", ours, in_place)


def build_release() -> str:
    """Builds the release with this build's $CC and $CFLAGS, once, and gives its program."""
    directory = Path(os.environ["PMUFS_BUILD"]) / "release"
    if not (directory / "pmufs").exists():
        directory.mkdir(exist_ok=True)
        archive = os.path.abspath("release.tar")
        output_of("git", "-C", str(SOURCE), "archive", "--output", archive, RELEASE)
        output_of("tar", "-xf", archive, "-C", str(directory))
        steps = "autoreconf -i && ./configure && make -j$(nproc) pmufs"
        output_of("env", "--unset=MAKEFLAGS", f"--chdir={directory}", "sh", "-c", steps)
    return str(directory / "pmufs")


def compare_with_release(work: str, operation: str, host: tuple[str, ...], most: float) -> None:
    release = build_release()
    arguments = ("run", "skylake-sp", "--", "probe", operation)
    ours, theirs = medians(
        7,
        lambda: probed(*host, "pmufs", *arguments),
        lambda: probed(*host, release, *arguments),
    )
    report_ratio(work, ours, theirs, most)


def row_release() -> None:
    """Without /dev/fuse, an event's descriptor is a socket."""
    with_fuse = on_two_cpus()
    without_fuse = (*with_fuse, "unshare", "--map-root-user", "--mount",
                    "sh", "-c", 'mount --bind /dev/null /dev/fuse && exec "$@"', "-")
    compare_with_release(f"Read a counter / in release {RELEASE}", "counter", with_fuse, 1)
    compare_with_release("The same without `/dev/fuse`", "counter", without_fuse, 1)
    compare_with_release(f"Open and close an event / in release {RELEASE}", "open", with_fuse, 2)
    compare_with_release("The same without `/dev/fuse`", "open", without_fuse, 2)


def row_exec() -> None:
    probe = ("probe", "exec", path_of("true"))
    inside, outside = medians(
        51,
        lambda: probed("pmufs", "run", "skylake-sp", "--", *probe),
        lambda: probed(*probe),
    )
    report_ratio("Start `true` under `run` / outside", inside, outside, 1.25)


def compare_compile_job(work: str, options: tuple[str, ...], most: float) -> None:
    """A shared host's speed drifts by more than the target allows, so the middle turn counts."""
    sources = map(str, [*SOURCE.glob("base/[bemt]*.c"), *SOURCE.glob("fs/render/*.c")])
    job = ("cc", "-O2", "-D_GNU_SOURCE", f"-I{SOURCE}", "-c", *sources)
    run = ("pmufs", "run", *options, "skylake-sp", "--")
    turns = [(seconds_of(*run, *job), seconds_of(*job)) for _ in range(31)]
    inside, outside = sorted(turns, key=lambda turn: turn[0] / turn[1])[len(turns) // 2]
    report_ratio(work, inside, outside, most)


def row_compile() -> None:
    compare_compile_job("A compile job under `run` / outside", (), 1.10)
    compare_compile_job("The same with `--host-cpuid`", ("--host-cpuid",), 1.03)


def walk(top: str) -> None:
    """Reads every file, but for those whose read fails in sysfs too."""
    for directory, _, files in os.walk(top):
        for name in set(files) - {"autosuspend_delay_ms", "drivers_probe", "uevent"}:
            fd = os.open(f"{directory}/{name}", os.O_RDONLY)
            os.read(fd, 4096)
            os.close(fd)


def time_mount(profile: str) -> float:
    start = time.perf_counter()
    with mounted(profile):
        return time.perf_counter() - start


def time_use(profile: str) -> tuple[float, float, int]:
    """The seconds of a walk and of a capture, and the server's peak memory in KiB."""
    with mounted(profile) as server:
        start = time.perf_counter()
        walk("mnt")
        walked = time.perf_counter() - start
        return walked, seconds_of("pmufs", "capture", "mnt"), status_of(server, "VmHWM")


def report_memory(work: str, kib: int, most_mib: int) -> None:
    report(work, "", f"{kib / 1024:.1f}", f"<= {most_mib}", kib <= most_mib * 1024)


def row_memory() -> None:
    with mounted(write_profile("large.ini", 4100, 2000, 50)) as server:
        peak = status_of(server, "VmHWM")
    report_memory("Peak memory to mount 4,100 CPUs and 100,000 events, in MiB", peak, 40)


def row_scale() -> None:
    large, small = write_profile("large.ini", 4100, 2000, 50), write_profile("small.ini", 410, 200, 50)
    load = medians(
        7,
        lambda: seconds_of("pmufs", "decode", large, "1", "1"),
        lambda: seconds_of("pmufs", "decode", small, "1", "1"),
    )
    report_ratio("Load 4,100 CPUs, 2,000 PMUs and 100,000 events / a tenth of each", load[0], load[1], 12)
    mount = medians(7, lambda: time_mount(large), lambda: time_mount(small))
    report_ratio("Mount them / a tenth", mount[0], mount[1], 12)
    before, (walked, captured, peak), after = time_use(small), time_use(large), time_use(small)
    report_ratio("Read every file of that mount / a tenth", walked, (before[0] + after[0]) / 2, 12)
    report_ratio("Capture that mount / a tenth", captured, (before[1] + after[1]) / 2, 12)
    report_memory("Peak memory after every file was read, in MiB", peak, 100)


def write_log(name: str, megabytes: int) -> str:
    """A build's log, with one line that capture can use."""
    line = "2026-01-31T12:00:00Z [ 42%] Building C object src/thing.c.o: ok\n"
    with open(name, "w") as log:
        log.write(line * (megabytes * 1_000_000 // len(line)) + "/sys/devices/box/type:9\n")
    return name


def row_paste() -> None:
    large, small = write_log("large.log", 100), write_log("small.log", 10)
    times = medians(
        3,
        lambda: seconds_of("pmufs", "capture", large),
        lambda: seconds_of("pmufs", "capture", small),
    )
    report_ratio("Capture a log of 100 MB with one useful line / a tenth", times[0], times[1], 12)


def time_stat(events: int) -> float:
    """Each event is opened on 100 CPUs."""
    names = ",".join(f"cpu/config={config + 1}/" for config in range(events))
    return seconds_of("pmufs", "run", "events.ini", "--", "perf", "stat", "-a", "-e", names, "true")


def row_events() -> None:
    Path("events.ini").write_text(
        "[machine]\ncores = 100\n[pmu cpu]\ncontext = core\ntype = 4\nformat/event = config:0-7\n"
    )
    many, few = medians(5, lambda: time_stat(100), lambda: time_stat(10))
    report_ratio("`perf stat -a` with 10,000 events / with 1,000", many, few, 12)


def row_verify() -> None:
    """perf is slow to start on this machine, so the cases of one PMU stand for all."""
    verify = ("pmufs", "verify", "skylake-sp", "--filter", " msr/")
    events = [case.split()[1] for case in output_of(*verify, "--cases").splitlines()]
    each = 'for event; do perf stat -e "$event" true; done; true'
    ours, plain = medians(
        3,
        lambda: seconds_of(*verify, "--", "perf", "stat", "-e", "{}", "true"),
        lambda: seconds_of("pmufs", "run", "skylake-sp", "--", "sh", "-c", each, "sh", *events),
    )
    report_ratio("`verify` on the cases of one PMU / the same commands under one `run`", ours, plain, 1.5)


def row_container() -> None:
    """A small parser shows pmufs's own cost best, and perf is a real one."""
    parsers = {
        "a small parser": ("--", "event-parser", "correct", "{}"),
        "perf": ("--filter", " msr/", "--", "perf", "stat", "-e", "{}", "true"),
    }
    for name, arguments in parsers.items():
        verify = ("pmufs", "verify", "skylake-sp", *arguments)
        inside, outside = medians(5, lambda: seconds_of("container", *verify), lambda: seconds_of(*verify))
        report_ratio(f"`verify` of {name} in a container / outside it", inside, outside, 2)


def time_on_cpu(process: Path) -> int:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in process.glob("task/*"))


def time_of_family(pid: int) -> int:
    """The CPU time of pmufs and its helpers, in ns. The program is not its child, but a grandchild."""
    family = [str(pid), *output_of("pgrep", "--parent", str(pid)).split()]
    return sum(time_on_cpu(Path("/proc", member)) for member in family)


def count_records(kind: str) -> int:
    statistics_text = output_of("perf", "report", "--stats")
    return sum(int(n) for n in re.findall(rf"^ *{kind} events: *(\d+)", statistics_text, re.MULTILINE)[:1])


def row_samples() -> None:
    """The script waits before and after perf, so that pmufs's own start and end don't count."""
    script = """echo; read _
        perf record -q -o perf.data -F 40000 -e cycles -- timeout 4 sha256sum /dev/zero
        echo; read _"""
    command = ["pmufs", "run", "skylake-sp", "--", "sh", "-c", script]
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdin and run.stdout
        while run.stdout.readline():
            times.append(time_of_family(run.pid))
            print(file=run.stdin, flush=True)
    samples, lost = count_records("SAMPLE"), count_records("LOST")
    if samples == 0:
        raise OSError("perf recorded no sample")
    each = (times[1] - times[0]) / samples / 1000
    work = "pmufs's CPU time for each sample at 40 kHz, in µs"
    report(work, f"{samples} samples", f"{each:.2f}", "<= 3", each <= 3)
    report("LOST records among them", "", str(lost), "0", lost == 0)


def row_idle() -> None:
    with mounted("skylake-sp") as server:
        time.sleep(0.5)
        before = time_on_cpu(server)
        time.sleep(3)
        used = time_on_cpu(server) - before
    report("CPU time of a mount that is idle for 3 s, in ns", "", str(used), "0", used == 0)


ROWS: dict[str, Callable[[], None]] = {
    "start": row_start,
    "umockdev": row_umockdev,
    "file": row_file,
    "counter": row_counter,
    "release": row_release,
    "exec": row_exec,
    "compile": row_compile,
    "memory": row_memory,
    "scale": row_scale,
    "paste": row_paste,
    "events": row_events,
    "verify": row_verify,
    "container": row_container,
    "samples": row_samples,
    "idle": row_idle,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("--update", action="store_true", help="write the figures into docs/performance.md")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=" ".join(ROWS))
    arguments = parser.parse_args()
    if not set(arguments.rows) <= set(ROWS):
        parser.error(f"the rows are: {' '.join(ROWS)}")
    status = 0
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for name in arguments.rows or list(ROWS):
            results.start_row(name)
            try:
                ROWS[name]()
            except (OSError, subprocess.CalledProcessError) as error:
                print(f"{name}: {getattr(error, 'stderr', None) or error}", file=sys.stderr)
                status = 1
    if arguments.update:
        results.update_page(SOURCE / "docs/performance.md", list(ROWS))
    return status


if __name__ == "__main__":
    sys.exit(main())
