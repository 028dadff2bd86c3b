#include "capture/emit/hypervisor.h"

#include <endian.h>
#include <inttypes.h>

#include "capture/infer/architecture.h"

static const struct {
	const char *vendor; /* As lscpu prints it. */
	char signature[13];
} hypervisors[] = {
	{ .vendor = "KVM", .signature = "KVMKVMKVM" },
	{ .vendor = "Microsoft", .signature = "Microsoft Hv" },
	{ .vendor = "VMware", .signature = "VMwareVMware" },
	{ .vendor = "Xen", .signature = "XenVMMXenVMM" },
};

void emit_hypervisor(struct dump *dump, struct profile_text *text)
{
	const char *vendor = dump->summary.values[0][SUMMARY_HYPERVISOR];
	uint32_t words[3];

	if (!vendor || !dump->cpuid || dump_architecture(dump) != ARCH_X86)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(hypervisors); i++) {
		if (!streq(vendor, hypervisors[i].vendor))
			continue;
		memcpy(words, hypervisors[i].signature, sizeof(words));
		buf_printf(&text->cpuid,
			   "\n[cpuid]\nleaf.0x40000000 = eax=0x40000000 ebx=%#" PRIx32
			   " ecx=%#" PRIx32 " edx=%#" PRIx32 "\n",
			   le32toh(words[0]), le32toh(words[1]), le32toh(words[2]));
	}
}
