#include "capture/cpu_ids.h"

struct named_id {
	const char *name;
	uint32_t id;
};

static const struct named_id arm_vendors[] = { { .name = "ARM", .id = 0x41 },
					       { .name = "Broadcom", .id = 0x42 },
					       { .name = "Cavium", .id = 0x43 },
					       { .name = "FUJITSU", .id = 0x46 },
					       { .name = "HiSilicon", .id = 0x48 },
					       { .name = "NVIDIA", .id = 0x4e },
					       { .name = "APM", .id = 0x50 },
					       { .name = "Qualcomm", .id = 0x51 },
					       { .name = "Samsung", .id = 0x53 },
					       { .name = "Marvell", .id = 0x56 },
					       { .name = "Apple", .id = 0x61 },
					       { .name = "Microsoft", .id = 0x6d },
					       { .name = "Phytium", .id = 0x70 },
					       { .name = "Ampere", .id = 0xc0 },
					       { 0 } };

static const struct named_id arm_cores[] = { { .name = "Cortex-A7", .id = 0x410fc070 },
					     { .name = "Cortex-A8", .id = 0x410fc080 },
					     { .name = "Cortex-A9", .id = 0x410fc090 },
					     { .name = "Cortex-A15", .id = 0x410fc0f0 },
					     { .name = "Cortex-A17", .id = 0x410fc0e0 },
					     { .name = "Cortex-A32", .id = 0x410fd010 },
					     { .name = "Cortex-A34", .id = 0x410fd020 },
					     { .name = "Cortex-A53", .id = 0x410fd030 },
					     { .name = "Cortex-A35", .id = 0x410fd040 },
					     { .name = "Cortex-A55", .id = 0x410fd050 },
					     { .name = "Cortex-A65", .id = 0x410fd060 },
					     { .name = "Cortex-A57", .id = 0x410fd070 },
					     { .name = "Cortex-A72", .id = 0x410fd080 },
					     { .name = "Cortex-A73", .id = 0x410fd090 },
					     { .name = "Cortex-A75", .id = 0x410fd0a0 },
					     { .name = "Cortex-A76", .id = 0x410fd0b0 },
					     { .name = "Neoverse-N1", .id = 0x410fd0c0 },
					     { .name = "Cortex-A77", .id = 0x410fd0d0 },
					     { .name = "Cortex-A76AE", .id = 0x410fd0e0 },
					     { .name = "Neoverse-V1", .id = 0x410fd400 },
					     { .name = "Cortex-A78", .id = 0x410fd410 },
					     { .name = "Cortex-A78AE", .id = 0x410fd420 },
					     { .name = "Cortex-X1", .id = 0x410fd440 },
					     { .name = "Cortex-A510", .id = 0x410fd460 },
					     { .name = "Cortex-A710", .id = 0x410fd470 },
					     { .name = "Cortex-X2", .id = 0x410fd480 },
					     { .name = "Neoverse-N2", .id = 0x410fd490 },
					     { .name = "Neoverse-E1", .id = 0x410fd4a0 },
					     { .name = "Cortex-A78C", .id = 0x410fd4b0 },
					     { .name = "Cortex-X1C", .id = 0x410fd4c0 },
					     { .name = "Cortex-A715", .id = 0x410fd4d0 },
					     { .name = "Cortex-X3", .id = 0x410fd4e0 },
					     { .name = "Neoverse-V2", .id = 0x410fd4f0 },
					     { .name = "Cortex-A520", .id = 0x410fd800 },
					     { .name = "Cortex-A720", .id = 0x410fd810 },
					     { .name = "Cortex-X4", .id = 0x410fd820 },
					     { .name = "Neoverse-V3AE", .id = 0x410fd830 },
					     { .name = "Neoverse-V3", .id = 0x410fd840 },
					     { .name = "Cortex-X925", .id = 0x410fd850 },
					     { .name = "Cortex-A725", .id = 0x410fd870 },
					     { .name = "Cortex-A520AE", .id = 0x410fd880 },
					     { .name = "Cortex-A720AE", .id = 0x410fd890 },
					     { .name = "C1-Nano", .id = 0x410fd8a0 },
					     { .name = "C1-Pro", .id = 0x410fd8b0 },
					     { .name = "C1-Ultra", .id = 0x410fd8c0 },
					     { .name = "Neoverse-N3", .id = 0x410fd8e0 },
					     { .name = "C1-Premium", .id = 0x410fd900 },
					     { .name = "ThunderX-88XX", .id = 0x430f0a10 },
					     { .name = "ThunderX2-99xx", .id = 0x430f0af0 },
					     { .name = "A64FX", .id = 0x460f0010 },
					     { .name = "MONAKA", .id = 0x460f0030 },
					     { .name = "Kunpeng-920", .id = 0x480fd010 },
					     { .name = "TaiShan-v110", .id = 0x480fd010 },
					     { .name = "Carmel", .id = 0x4e0f0040 },
					     { .name = "X-Gene", .id = 0x500f0000 },
					     { .name = "Oryon", .id = 0x510f0010 },
					     { .name = "Icestorm-M1", .id = 0x610f0220 },
					     { .name = "Icestorm", .id = 0x610f0220 },
					     { .name = "Firestorm-M1", .id = 0x610f0230 },
					     { .name = "Firestorm", .id = 0x610f0230 },
					     { .name = "Icestorm-M1-Pro", .id = 0x610f0240 },
					     { .name = "Firestorm-M1-Pro", .id = 0x610f0250 },
					     { .name = "Icestorm-M1-Max", .id = 0x610f0280 },
					     { .name = "Firestorm-M1-Max", .id = 0x610f0290 },
					     { .name = "Blizzard-M2", .id = 0x610f0320 },
					     { .name = "Avalanche-M2", .id = 0x610f0330 },
					     { .name = "Ampere-1", .id = 0xc00fac30 },
					     { .name = "Ampere-1a", .id = 0xc00fac40 },
					     { 0 } };

/* Each id is the implementer, then the part. */
static const struct named_id other_arm_pmus[] = { { .name = "armv7_cortex_a7", .id = 0x41c07 },
						  { .name = "armv7_cortex_a8", .id = 0x41c08 },
						  { .name = "armv7_cortex_a9", .id = 0x41c09 },
						  { .name = "armv7_cortex_a15", .id = 0x41c0f },
						  { .name = "armv7_cortex_a17", .id = 0x41c0e },
						  { .name = "apple_icestorm_pmu", .id = 0x61022 },
						  { .name = "apple_icestorm_pmu", .id = 0x61024 },
						  { .name = "apple_icestorm_pmu", .id = 0x61028 },
						  { .name = "apple_firestorm_pmu", .id = 0x61023 },
						  { .name = "apple_firestorm_pmu", .id = 0x61025 },
						  { .name = "apple_firestorm_pmu", .id = 0x61029 },
						  { .name = "apple_blizzard_pmu", .id = 0x61032 },
						  { .name = "apple_blizzard_pmu", .id = 0x61034 },
						  { .name = "apple_blizzard_pmu", .id = 0x61038 },
						  { .name = "apple_avalanche_pmu", .id = 0x61033 },
						  { .name = "apple_avalanche_pmu", .id = 0x61035 },
						  { .name = "apple_avalanche_pmu", .id = 0x61039 },
						  { 0 } };

static uint32_t find_id(const struct named_id *table, const char *name)
{
	while (table->name && !strcaseeq(table->name, name))
		table++;
	return table->id;
}

unsigned int arm_implementer_of(const char *vendor)
{
	uint64_t number;

	/* lscpu prints the number of a vendor that it does not know. */
	if (startswith(vendor, "0x") && parse_u64(vendor, &number) && number <= UINT8_MAX)
		return (unsigned int)number;
	return find_id(arm_vendors, vendor);
}

uint32_t arm_midr_of(const char *name)
{
	return find_id(arm_cores, name);
}

const char *arm_pmu_name_of(unsigned int implementer, int part)
{
	const struct named_id *pmu = other_arm_pmus;

	while (pmu->name && pmu->id != (implementer << 12 | (uint32_t)part))
		pmu++;
	return pmu->name;
}

const char *power_cpuid_of(const char *name)
{
	if (strcaseeq(name, "POWER9"))
		return "004e0000";
	if (strcaseeq(name, "POWER10"))
		return "00800000";
	if (strcaseeq(name, "POWER11"))
		return "00820000";
	return NULL;
}
