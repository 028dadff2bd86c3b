"""Turns a spec's `units` into the table in which Intel's firmware lists a socket's uncore boxes."""

from spec import ACCESS_MMIO, ACCESS_MSR, ACCESS_PCI, Spec, Units

ENTRY_WORDS = 4
ENTRY_BYTES = 8 * ENTRY_WORDS
COUNTER_BITS = 48
FIRST_FREE_SLOT = 8  # The PCI slots below this one are left to the spec.


def table_devices(socket: int, bus: int, table: int) -> list[str]:
    """The PCI functions through which Linux finds the socket's number and its table."""
    return [
        f"pci {bus:x} 0 3250",  # The Ubox, with its node id and the map of ids to sockets.
        f"cfg c0 {socket:x}",
        "cfg d4 fac688",
        f"pci {bus:x} 1 3251",  # It holds the memory controllers' base address.
        f"pci {bus:x} 2 9a7",  # Its vendor-specific capability says that BAR 0 is the table.
        f"cfg 10 {table:x}",
        "cfg 100 10023",
        "cfg 108 1",
    ]


def box_records(units: Units, box: int, bus: int, table: int, entry: int) -> list[str]:
    """One box as the table's entry of this number. Its registers' addresses are made up."""
    records = []
    control_offset = 0x40
    if units.access == ACCESS_MSR:
        control = 0x2000 + 16 * entry
        control_offset = 1
    elif units.access == ACCESS_MMIO:
        control = 0xE0000000 + (entry << 14)
    else:
        assert units.access == ACCESS_PCI
        devfn = (FIRST_FREE_SLOT + units.type) << 3 | box
        control = bus << 20 | devfn << 12 | 0x400
        records.append(f"pci {bus:x} {devfn:x} 3240")

    counter_offset = 8
    layout = units.counters | control_offset << 8 | COUNTER_BITS << 16 | counter_offset << 24
    words = (layout | units.access << 62, control, units.type | box << 16)
    for index, word in enumerate(words):
        records.append(f"mem {table + ENTRY_BYTES * entry + 8 * index:x} {word:x}")
    return records


def socket_records(socket: int, all_units: list[Units]) -> list[str]:
    bus = 0x40 + 0x80 * socket
    table = 0xD0000000 + (socket << 20)
    records = table_devices(socket, bus, table)
    entries = 0
    for units in all_units:
        for box in range(units.boxes):
            entries += 1
            records += box_records(units, box, bus, table, entries)
    # Entry 0 holds the size and number of the others, and the address of the global control.
    records.append(f"mem {table:x} {ENTRY_WORDS << 8 | entries << 16:x}")
    records.append(f"mem {table + 8:x} 2ff0")
    return records


def discovery_records(spec: Spec) -> list[str]:
    """Records for the shim that give each socket its table."""
    if not spec.units:
        return []
    return [line for socket in range(spec.sockets) for line in socket_records(socket, spec.units)]
