"""Downloads Debian's source of a Linux, adds the shim to it, and builds it in the cache."""

import shutil
import subprocess
from pathlib import Path

from common import CACHE, HERE, OracleError, run, usable_cpus

DRIVERS = "arch/x86/events"
MAKEFILE_HOOK = f"""
obj-y += shim.o
subdir-ccflags-y += -include $(srctree)/{DRIVERS}/shim.h
CFLAGS_shim.o += -DORACLE_ITSELF
"""
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def kernel_image(version: str) -> Path:
    return CACHE / version / "bzImage"


def suites_for(version: str) -> dict[str, str]:
    """Debian's suites that have this Linux, each with the mirror that this machine uses."""
    command = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    targets = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    mirrors = dict(line.split() for line in targets.splitlines())
    if "bookworm" not in mirrors:
        raise OracleError("building a kernel needs Debian 12, and apt has no source for bookworm")
    if not version.startswith("6."):
        return {"trixie-backports": mirrors["bookworm"]}
    return {name: mirrors[name] for name in ("bookworm", "bookworm-security") if name in mirrors}


def download(version: str, directory: Path) -> Path:
    """Gets the package with lists of its own, so that the machine's apt stays as it is."""
    (directory / "lists/partial").mkdir(parents=True)
    (directory / "status").touch()
    with open(directory / "sources.list", "w") as sources:
        for suite, mirror in suites_for(version).items():
            sources.write(f"deb [signed-by={KEYRING}] {mirror} {suite} main\n")
    options = [
        f"Dir::Etc::sourcelist={directory}/sources.list",
        "Dir::Etc::sourceparts=-",
        f"Dir::State::lists={directory}/lists",
        f"Dir::State::status={directory}/status",
        f"Dir::Cache={directory}",
        "Debug::NoLocking=1",
        "APT::Sandbox::User=root",
    ]
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in options)]
    run(*apt, "update")
    run(*apt, "download", f"linux-source-{version}", cwd=directory)
    return next(directory.glob("*.deb"))


def unpack(version: str, source: Path) -> None:
    """`source` only comes to exist once it is whole, so an interrupted run can be repeated."""
    scratch = source.with_name("download")
    shutil.rmtree(scratch, ignore_errors=True)
    run("dpkg", "-x", download(version, scratch), scratch)
    run("tar", "-xf", f"usr/src/linux-source-{version}.tar.xz", cwd=scratch)
    tree = scratch / f"linux-source-{version}"
    with open(tree / DRIVERS / "Makefile", "a") as makefile:
        makefile.write(MAKEFILE_HOOK)
    tree.rename(source)
    shutil.rmtree(scratch)


def update_copy(name: str, directory: Path) -> bool:
    """Copies guest/NAME only if it differs, so that make does no more than it must."""
    content = (HERE / "guest" / name).read_bytes()
    copy = directory / name
    if copy.exists() and copy.read_bytes() == content:
        return False
    copy.write_bytes(content)
    return True


def build_kernel(version: str) -> None:
    home = CACHE / version
    source = home / "source"
    objects = home / "objects"
    if not source.exists():
        unpack(version, source)
    update_copy("shim.c", source / DRIVERS)
    update_copy("shim.h", source / DRIVERS)
    make = ["make", "-s", f"-j{usable_cpus()}", "-C", str(source), f"O={objects}"]
    if update_copy("kernel.config", home) or not (objects / ".config").exists():
        run(*make, "allnoconfig", f"KCONFIG_ALLCONFIG={home}/kernel.config")
    run(*make, "bzImage")
    shutil.copy(objects / "arch/x86/boot/bzImage", kernel_image(version))
