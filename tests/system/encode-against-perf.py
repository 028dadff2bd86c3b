"""Holds "pmufs encode" against "perf stat -vv" on random formats and event strings.

It keeps to what every perf from 6.1 on reads alike, and writes into the working directory.
"""
import argparse
import os
import random
import re
import subprocess
import sys

# Far above the host's own, so that perf prints each attr and then fails to open it.
FIRST_TYPE = 9000
WORDS = ["config", "config1", "config2"]
FIELDS = ["event", "umask", "mask_hi", "inv", "thresh", "unit2", "sel"]
EVENTS = ["loads_x", "wide-miss", "tick.all"]
FLAGS = ["exclude_user", "exclude_kernel", "exclude_hv", "exclude_idle", "precise_ip", "pinned"]


def random_format(rng):
    """Gives the file's text and the field's width. Ranges come in any order, and may overlap."""
    bits, ranges = set(), []
    for _ in range(rng.choice([1, 1, 2, 3])):
        low = rng.randrange(64)
        high = min(63, low + rng.choice([0, 0, 1, 3, 7, 15, 63]))
        bits.update(range(low, high + 1))
        ranges.append(str(low) if low == high and rng.random() < 0.7 else f"{low}-{high}")
    return f"{rng.choice(WORDS)}:{','.join(ranges)}", len(bits)


def random_term(rng, name, width):
    if width == 1 and rng.random() < 0.5:
        return name
    value = rng.choice([0, 1, 2**width - 1, rng.getrandbits(width), rng.getrandbits(width)])
    return name + "=" + rng.choice(["{}", "0{}", "{:#x}", "0x{:04X}"]).format(value)


def random_terms(rng, widths, count):
    return [random_term(rng, *rng.choice(list(widths.items()))) for _ in range(count)]


def random_machine(rng):
    """Gives a profile, its fields' widths, and the field that the event "needy" asks for."""
    formats = {name: random_format(rng) for name in rng.sample(FIELDS, 5)}
    widths = {name: width for name, (_, width) in formats.items()}
    parameter = rng.choice(list(widths))
    lines = ["[template t]", "cpumask = 0", f"events/needy = {parameter}=?"]
    lines += [f"format/{name} = {text}" for name, (text, _) in formats.items()]
    lines += [f"events/{name} = {','.join(random_terms(rng, widths, 2))}" for name in EVENTS]
    lines += ["[pmu solo]", "like = t", f"type = {FIRST_TYPE}"]
    lines += ["[pmu uncore_box]", "like = t", "instances = 2", f"type = {FIRST_TYPE + 1}"]
    lines += ["[pmu uncore_box_extra_0]", "like = t", f"type = {FIRST_TYPE + 3}"]
    return "\n".join(lines) + "\n", widths, parameter


def random_event(rng, widths, parameter, old_perf):
    name, width = rng.choice(list(widths.items()))
    extras = [
        [],
        [rng.choice(EVENTS)],
        [rng.choice(EVENTS).upper()],
        [f"{rng.choice(WORDS)}={rng.getrandbits(64):#x}"],
        [f"r{rng.getrandbits(32) | 1 << 32:x}"],
        ["needy", f"{parameter}={rng.getrandbits(widths[parameter])}"],
        ["name=label"],
    ]
    slips = [[f"{name}={2**width}"], ["absent=1"], ["absent"], [f"{name}="], [f"{name}=x"]]
    # perf 6.1 refuses a wide field with no value, and then takes it for 1 on a second try.
    slips += [] if old_perf else [[name]]
    terms = random_terms(rng, widths, rng.randrange(3))
    terms += rng.choice(slips if rng.random() < 0.25 else extras)
    rng.shuffle(terms)
    pmu = rng.choice(["solo"] * 8 + ["box", "uncore_box", "uncore_box_1", "box_extra", "bo"])
    modifiers = "".join(rng.sample("ukhIDp", rng.choice([0, 0, 1, 2, 3])))
    return f"{pmu}/{','.join(terms)}/{modifiers}{rng.choice([''] * 18 + ['z', 'kk'])}"


def summary(members):
    return tuple(members.get(name, 0) for name in ["type"] + WORDS + FLAGS)


def ask_perf(perf, event):
    """The first attr that perf tries for each type: later ones are its fallbacks."""
    output = subprocess.run(
        [perf, "stat", "-vv", "-e", event, "true"],
        env=dict(os.environ, SYSFS_PATH="tree"), capture_output=True, text=True,
    ).stderr
    attrs = {}
    for block in output.split("perf_event_attr:\n")[1:]:
        pairs = re.findall(r"^  (?:{.*, )?(\w+)(?: })? +(0x[0-9a-f]+|\d+)", block.split("---")[0], re.M)
        members = {name: int(value, 0) for name, value in pairs}
        if members.get("type", 0) >= FIRST_TYPE:
            attrs.setdefault(members["type"], summary(members))
    return sorted(attrs.values())


def ask_pmufs(event):
    result = subprocess.run(["pmufs", "encode", "m.ini", event], capture_output=True, text=True)
    assert result.returncode == (0 if result.stdout else 2), result
    return sorted(
        summary({name: int(value, 0) for name, value in re.findall(r"(\w+)=(\w+)", line)})
        for line in result.stdout.splitlines()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--machines", type=int, default=8)
    parser.add_argument("--perf", default="perf")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    version = subprocess.check_output([options.perf, "--version"], text=True)
    old_perf = tuple(map(int, re.findall(r"\d+", version)[:2])) < (6, 12)
    accepted = refused = wrong = 0
    for _ in range(options.machines):
        profile, widths, parameter = random_machine(rng)
        with open("m.ini", "w") as file:
            file.write(profile)
        subprocess.run(["pmufs", "export", "m.ini", "tree"], check=True)
        for _ in range(20):
            event = random_event(rng, widths, parameter, old_perf)
            theirs, ours = ask_perf(options.perf, event), ask_pmufs(event)
            accepted += bool(theirs)
            refused += not theirs
            if theirs != ours:
                wrong += 1
                print(f"{profile}{event}\n  perf:  {theirs}\n  pmufs: {ours}")
    print(f"perf accepted {accepted} and refused {refused}; pmufs differs on {wrong}")
    return 0 if accepted and refused and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
