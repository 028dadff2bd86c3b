"""Boots a built kernel under QEMU, with a spec's hardware, and runs one program in it."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import CACHE, HERE, SOURCE, OracleError, run
from discovery import discovery_records
from kernel import kernel_image
from spec import THREADS, Spec

SECONDS_ALLOWED = 1200
# Linux would otherwise measure its timers, which is slow and can fail on a busy host.
# setcpuid=107 is the feature arch_perfmon. Without it, the code that reserves counters does not know
# Intel's families 18 and 19, and each open fails with EBUSY. Linux 6.12 and earlier ignore the option.
BOOT_OPTIONS = (
    "console=ttyS0 panic=-1 no_timer_check lpj=1000000 tsc=reliable tsc_early_khz=2100000 setcpuid=107"
)
TROUBLE = re.compile(r"^.*(?:BUG:|Kernel panic|oracle: CPUID|oracle: failed).*", re.MULTILINE)


@dataclass(frozen=True)
class GuestRun:
    output: str
    console: str

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(TROUBLE.findall(self.console)))


def compile_program(name: str, sources: list[Path]) -> Path:
    """Gives a static program in the cache, which is made again if a source file has changed."""
    program = CACHE / "programs" / name
    changed = max(path.stat().st_mtime for path in sources[0].parent.iterdir())
    if not program.exists() or program.stat().st_mtime < changed:
        program.parent.mkdir(parents=True, exist_ok=True)
        # Another run may be copying the program, so it is replaced in one step.
        draft = program.with_suffix(f".{os.getpid()}")
        run("gcc", "-D_GNU_SOURCE", f"-I{SOURCE}", "-O1", "-static", "-o", draft, *sources)
        draft.replace(program)
    return program


def grid_program() -> Path:
    return compile_program("grid", sorted(HERE.glob("grid/*.c")))


def cpu_options(spec: Spec) -> list[str]:
    # A microcode level above any that a driver works around. Intel has it in the upper half.
    microcode = 0x7FFFFFFF
    if spec.vendor == "GenuineIntel":
        microcode <<= 32
    identity = f"vendor={spec.vendor},family={spec.family},model={spec.model}"
    cpu = f"qemu64,{identity},stepping={spec.stepping},level=0x16,ucode-rev={microcode}"
    return [
        *("-cpu", f"{cpu},-hypervisor,-svm"),
        *("-smp", f"sockets={spec.sockets},cores={spec.cores},threads={THREADS}"),
    ]


def write_guest_files(directory: Path, spec: Spec, program: Path) -> None:
    records = spec.records + discovery_records(spec)
    (directory / "spec").write_text("".join(f"{record}\n" for record in records))
    shutil.copy(compile_program("init", [HERE / "guest/init.c"]), directory / "init")
    shutil.copy(program, directory / "program")
    cpio = ["cpio", "--quiet", "-o", "-H", "newc", "-O", "initrd"]
    subprocess.run(cpio, input=b"init\nprogram\n", cwd=directory, check=True)


def run_qemu(directory: Path, version: str, spec: Spec, arguments: list[str]) -> None:
    command = [
        "qemu-system-x86_64",
        *("-accel", "tcg,thread=single", "-m", "256", *cpu_options(spec)),
        *("-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
        *("-fw_cfg", "name=opt/oracle,file=spec"),
        *("-serial", "file:console", "-serial", "file:output"),
        *("-kernel", str(kernel_image(version)), "-initrd", "initrd"),
        *("-append", " ".join([BOOT_OPTIONS, "--", *arguments])),
    ]
    try:
        # Its output is kept back because it warns that it has no threads on AMD.
        qemu = subprocess.run(
            command, cwd=directory, capture_output=True, text=True, timeout=SECONDS_ALLOWED
        )
    except subprocess.TimeoutExpired:
        return  # The caller sees on the console that the guest did not finish.
    if qemu.returncode != 0:
        raise OracleError(f"QEMU failed: {qemu.stderr.strip()}")


def run_in_guest(version: str, spec: Spec, program: Path, arguments: list[str]) -> GuestRun:
    if not kernel_image(version).exists():
        raise OracleError(f"{kernel_image(version)} is missing; run './dev oracle build {version}'")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_guest_files(directory, spec, program)
        run_qemu(directory, version, spec, arguments)
        guest = GuestRun(
            output=(directory / "output").read_text(errors="replace"),
            console=(directory / "console").read_text(errors="replace"),
        )
    if "oracle: finished" not in guest.console:
        log = CACHE / "failed.log"
        log.write_text(guest.console)
        problem = f"{spec.name} did not finish on Linux {version}; its console is in {log}"
        raise OracleError("\n".join([problem, *guest.warnings]))
    return guest
