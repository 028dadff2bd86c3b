"""Writes a recorded tree as a dump of the guest, for `pmufs capture` to read."""

from pathlib import Path

from answers import Answers
from spec import THREADS, Spec


def write_file(path: Path, content: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)


def write_pmus(bus: Path, tree: Answers) -> None:
    for name, answer in tree.items():
        if answer == "directory":
            (bus / name).mkdir(parents=True, exist_ok=True)
        elif answer != "link":
            mode, _, content = answer.partition(" ")
            write_file(bus / name, content.replace("\\n", "\n").replace("\\0", "\0"))
            (bus / name).chmod(int(mode, 8))


def write_cpus(root: Path, spec: Spec) -> None:
    """QEMU numbers the threads of a core in a row, and the cores of a socket."""
    cpus = root / "sys/devices/system/cpu"
    for name in ("online", "possible", "present"):
        write_file(cpus / name, f"0-{spec.cpus - 1}\n")
    cpuinfo = []
    for cpu in range(spec.cpus):
        socket, core = divmod(cpu // THREADS, spec.cores)
        first_thread = cpu - cpu % THREADS
        topology = cpus / f"cpu{cpu}/topology"
        write_file(topology / "physical_package_id", f"{socket}\n")
        write_file(topology / "core_id", f"{core}\n")
        write_file(topology / "thread_siblings_list", f"{first_thread}-{first_thread + 1}\n")
        cpuinfo += [
            f"processor\t: {cpu}",
            f"vendor_id\t: {spec.vendor}",
            f"cpu family\t: {spec.family}",
            f"model\t\t: {spec.model}",
            f"stepping\t: {spec.stepping}",
            "",
        ]
    write_file(root / "proc/cpuinfo", "".join(f"{line}\n" for line in cpuinfo))


def write_dump(root: Path, spec: Spec, kernel: str, tree: Answers) -> None:
    write_pmus(root / "sys/bus/event_source/devices", tree)
    write_cpus(root, spec)
    write_file(root / "proc/sys/kernel/osrelease", f"{kernel}.0\n")
