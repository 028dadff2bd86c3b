/* The target for vendors' event lists. */
#include <string.h>

#include "emu/machine/event_sources.h"
#include "emu/machine/load.h"
#include "tests/fuzz/fuzz.h"

static const char profile[] =
	"[pmu cpu]\ncontext = core\ncounters = 4\nfixed = 3\n"
	"format/event = config:0-7,32-35\nformat/umask = config:8-15,40-47\nformat/edge = config:18\n"
	"format/offcore_rsp = config1:0-63\nevents/cpu-cycles = event=0x3c\n"
	"vendor.field.EventCode = event\nvendor.field.code = event\nvendor.field.UMask = umask\n"
	"vendor.field.UMaskExt = umask<<8\nvendor.field.EdgeDetect = edge\nvendor.msr.0x1a6 = offcore_rsp\n"
	"[pmu imc]\ninstances = 2\nformat/event = config:0-7\n"
	"vendor.unit = iMC\nvendor.field.EventCode = event\n";

void fuzz_event_list(const char *data, size_t size)
{
	AUTO_FREE char *exact = memcpy(xcalloc(size, 1), data, size);
	AUTO_MACHINE struct machine *machine = NULL;
	struct error err = { 0 };

	REQUIRE(machine_load(&(struct profile_request){ .name = "p", .text = profile }, &machine,
			     &err) == 0);

	const struct vendor_import import = event_lists_import(machine);

	if (vendor_import_text(&import, NULL, "input", exact, size, &err) < 0) {
		REQUIRE(*err.text);
		return;
	}
	VEC_EACH(def, &machine->defs)
		VEC_EACH(event, &(*def)->catalog.events)
			REQUIRE(catalog_find_event(&(*def)->catalog, event->name) &&
				event->state != EVENT_BROKEN);
}
