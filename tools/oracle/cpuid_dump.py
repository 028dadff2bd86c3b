"""Starts a spec from a CPUID dump of AIDA64, as the InstLatx64 collection has them."""

import re
from pathlib import Path

from common import OracleError

EAX, EBX, ECX, EDX = range(4)
# One CPU's registers, by leaf and subleaf.
Leaves = dict[tuple[int, int], list[int]]

# The features that the drivers test: the name of each bit, by leaf, subleaf and register.
FEATURES = {
    (1, 0, ECX): {2: "dtes64", 15: "pdcm"},
    (6, 0, EAX): {0: "dtherm"},
    (6, 0, ECX): {0: "aperfmperf"},
    (7, 0, EBX): {4: "hle", 11: "rtm", 25: "intel_pt"},
    (7, 0, EDX): {11: "rtm_always_abort", 13: "tsx_force_abort", 15: "hybrid_cpu", 19: "arch_lbr"},
    (7, 1, EAX): {8: "arch_perfmon_ext"},
    (0x80000001, 0, ECX): {
        10: "ibs",
        22: "topoext",
        23: "perfctr_core",
        24: "perfctr_nb",
        27: "ptsc",
        28: "perfctr_llc",
    },
    (0x80000007, 0, EDX): {12: "acc_power", 14: "rapl"},
    (0x80000008, 0, EBX): {1: "irperf", 31: "brs"},
    (0x80000022, 0, EAX): {0: "perfmon_v2", 1: "amd_lbr_v2", 2: "amd_lbr_pmc_freeze"},
}
# The leaves that the drivers read. Only IBS asks for the highest extended leaf.
LEAVES = (0xA, 0x14, 0x15, 0x1A, 0x1C, 0x23, 0x8000001B, 0x80000022)
HIGHEST_EXTENDED_LEAF = 0x80000000
# The platform's ratios, PERF_CAPABILITIES, and Intel's and AMD's units of energy.
SETTING_MSRS = (0xCE, 0x345, 0x606, 0xC0010299)
ENERGY_MSRS = (0x611, 0x619, 0x639, 0x641, 0x64D, 0xC001029A, 0xC001029B)
MISC_ENABLE = 0x1A0

CPUID_LINE = re.compile(
    r"^CPUID ([0-9A-F]{8}): ((?:[0-9A-F]{8}-){3}[0-9A-F]{8})(?: \[SL ([0-9A-F]+)\])?", re.MULTILINE
)
MSR_LINE = re.compile(r"^MSR ([0-9A-F]{8}): ([0-9A-F-]{19})", re.MULTILINE)


def read_cpus(text: str) -> list[Leaves]:
    cpus: list[Leaves] = []
    for leaf, registers, subleaf in CPUID_LINE.findall(text):
        if int(leaf, 16) == 0 or not cpus:
            cpus.append({})
        key = (int(leaf, 16), int(subleaf or "0", 16))
        cpus[-1][key] = [int(value, 16) for value in registers.split("-")]
    return cpus


def read_msrs(text: str) -> dict[int, int]:
    """The values on the first CPU that has each."""
    msrs: dict[int, int] = {}
    for number, value in MSR_LINE.findall(text):
        msrs.setdefault(int(number, 16), int(value.replace("-", ""), 16))
    return msrs


def register(cpu: Leaves, leaf: int, subleaf: int, index: int) -> int:
    return cpu.get((leaf, subleaf), [0, 0, 0, 0])[index]


def has_bit(value: int, bit: int) -> bool:
    return value & (1 << bit) != 0


def cpu_record(cpu: Leaves, cores: int) -> str:
    vendor = b"".join(cpu[0, 0][index].to_bytes(4, "little") for index in (EBX, EDX, ECX))
    signature = register(cpu, 1, 0, EAX)
    family = (signature >> 8 & 0xF) + (signature >> 20 & 0xFF)
    model = (signature >> 4 & 0xF) | (signature >> 12 & 0xF0)
    return f"cpu {vendor.decode(errors='replace')} {family:x} {model:x} {signature & 0xF:x} 1 {cores}"


def features(cpu: Leaves, msrs: dict[int, int]) -> list[str]:
    names = []
    if register(cpu, 0xA, 0, EAX) != 0:
        names.append("arch_perfmon")
    # A debug store gives BTS and PEBS, unless MISC_ENABLE says that they are unavailable.
    if has_bit(register(cpu, 1, 0, EDX), 21):
        for bit, name in ((11, "bts"), (12, "pebs")):
            if not has_bit(msrs.get(MISC_ENABLE, 0), bit):
                names.append(name)
    for (leaf, subleaf, index), bits in FEATURES.items():
        value = register(cpu, leaf, subleaf, index)
        names += [name for bit, name in bits.items() if has_bit(value, bit)]
    return names


def cpuid_records(cpu: Leaves, wanted: list[int]) -> list[str]:
    return [
        " ".join(["cpuid", *(f"{value:x}" for value in (leaf, subleaf, *registers))])
        for (leaf, subleaf), registers in cpu.items()
        if leaf in wanted and any(registers)
    ]


def msr_records(msrs: dict[int, int]) -> list[str]:
    records = [f"msr {number:x} {msrs[number]:x}" for number in SETTING_MSRS if msrs.get(number)]
    # RAPL only asks whether an energy counter is zero.
    return records + [f"msr {number:x} 1" for number in ENERGY_MSRS if msrs.get(number)]


def spec_from_dump(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    cpus = read_cpus(text)
    if not cpus or (0, 0) not in cpus[0]:
        raise OracleError(f"{path} has no line 'CPUID 00000000: ...', as a dump of AIDA64 has")
    msrs = read_msrs(text)
    caps = features(cpus[0], msrs)
    wanted = list(LEAVES)
    if "ibs" in caps:
        wanted.append(HIGHEST_EXTENDED_LEAF)

    # The guest gets one core of each type.
    types = list({register(cpu, 0x1A, 0, EAX): cpu for cpu in cpus}.values())
    records = [f"# From {path.name}", cpu_record(cpus[0], cores=max(len(types), 2))]
    if caps:
        records.append(" ".join(["cap", *caps]))
    if len(types) == 1:
        records += cpuid_records(types[0], wanted)
    else:
        for core, cpu in enumerate(types):
            records += [f"on {0b11 << 2 * core:x}", *cpuid_records(cpu, wanted)]
        records.append("on ff")
    return records + msr_records(msrs)
