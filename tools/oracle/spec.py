"""A spec describes the hardware that Linux's drivers are to see. docs/testing.md has the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from common import HERE, OracleError, read_lines

THREADS = 2
MAX_CPUS = 32  # CONFIG_NR_CPUS in guest/kernel.config

# The words of each record. All are hex numbers but VENDOR, NAME and FLAG.
RECORDS = {
    "cpu": "VENDOR FAMILY MODEL STEPPING SOCKETS CORES",
    "cap": "NAME...",
    "cpuid": "LEAF SUBLEAF EAX EBX ECX EDX",
    "msr": "NUMBER VALUE",
    "on": "MASK",
    "pci": "BUS DEVFN DEVICE",
    "cfg": "OFFSET VALUE",
    "mem": "ADDRESS VALUE",
    "units": "TYPE ACCESS BOXES COUNTERS",
    "avoid": "FLAG",
}
PATTERNS = {"VENDOR": r"\w+", "NAME...": r"\w+( \w+)*", "FLAG": r"\S+"}
HEX_NUMBER = r"(0[xX])?[0-9a-fA-F]{1,16}"

# How a box's registers are reached, as a discovery table numbers the ways.
ACCESS_MSR, ACCESS_MMIO, ACCESS_PCI = 0, 1, 2


@dataclass(frozen=True)
class Units:
    """Uncore boxes of one type, in the discovery table of each socket."""

    type: int
    access: int
    boxes: int
    counters: int


@dataclass
class Spec:
    name: str
    vendor: str
    family: int
    model: int
    stepping: int
    sockets: int
    cores: int
    records: list[str] = field(default_factory=list)  # Those that the shim reads itself.
    units: list[Units] = field(default_factory=list)
    grid_options: list[str] = field(default_factory=list)

    @property
    def cpus(self) -> int:
        return self.sockets * self.cores * THREADS


def spec_names() -> list[str]:
    return sorted(path.stem for path in HERE.glob("machines/*.spec"))


def find_spec(machine: str) -> Path:
    if "/" in machine or machine.endswith(".spec"):
        return Path(machine)
    if machine not in spec_names():
        names = " ".join(spec_names())
        raise OracleError(f"there is no machine '{machine}'; give a spec's path, or one of: {names}")
    return HERE / "machines" / f"{machine}.spec"


def split_record(where: str, line: str) -> tuple[str, list[str]]:
    kind, *words = line.partition("#")[0].split()
    kind = kind.lower()
    if kind not in RECORDS:
        raise OracleError(f"{where}: unknown record '{kind}'; the records are {', '.join(RECORDS)}")
    pattern = " ".join(PATTERNS.get(word, HEX_NUMBER) for word in RECORDS[kind].split())
    if not re.fullmatch(pattern, " ".join(words)):
        raise OracleError(f"{where}: expected '{kind} {RECORDS[kind]}', with numbers in hex")
    return kind, words


def read_cpu_record(name: str, where: str, line: str) -> Spec:
    kind, words = split_record(where, line)
    if kind != "cpu":
        raise OracleError(f"{where}: a spec must start with 'cpu {RECORDS['cpu']}'")
    family, model, stepping, sockets, cores = (int(word, 16) for word in words[1:])
    spec = Spec(
        name=name,
        vendor=words[0],
        family=family,
        model=model,
        stepping=stepping,
        sockets=sockets,
        cores=cores,
    )
    if not 0 < spec.cpus <= MAX_CPUS:
        raise OracleError(f"{where}: this makes {spec.cpus} CPUs, and the guest has 2 to {MAX_CPUS}")
    return spec


def read_spec(machine: str) -> Spec:
    """Reads the spec of this name in machines/, or at this path."""
    path = find_spec(machine)
    lines = read_lines(path)
    if not lines:
        raise OracleError(f"{path} is empty; a spec must start with 'cpu {RECORDS['cpu']}'")
    spec = read_cpu_record(path.stem, *lines[0])
    for where, line in lines[1:]:
        kind, words = split_record(where, line)
        if kind == "cpu":
            raise OracleError(f"{where}: a spec has only one cpu record")
        if kind == "units":
            number, access, boxes, counters = (int(word, 16) for word in words)
            if access > ACCESS_PCI:
                raise OracleError(f"{where}: ACCESS is 0 for MSRs, 1 for MMIO or 2 for PCI")
            spec.units.append(Units(type=number, access=access, boxes=boxes, counters=counters))
        elif kind == "avoid":
            spec.grid_options.append(f"--avoid={words[0]}")
        elif kind == "cap":
            spec.records += [f"cap {word}" for word in words]
        else:
            spec.records.append(" ".join([kind, *words]))
    return spec
