// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The hardware that the perf drivers see. It is described by the records of a spec, which QEMU
 * passes as -fw_cfg name=opt/oracle,file=SPEC. docs/testing.md has their format.
 */
#include <linux/hash.h>
#include <linux/pci.h>
#include <linux/vmalloc.h>

/* Older kernels have no name for these features, and never ask for them. */
#ifndef X86_FEATURE_ARCH_PERFMON_EXT
#define X86_FEATURE_ARCH_PERFMON_EXT -1
#endif
#ifndef X86_FEATURE_AMD_LBR_PMC_FREEZE
#define X86_FEATURE_AMD_LBR_PMC_FREEZE -1
#endif

#define FEATURE(id)                                     \
	{                                               \
		.name = #id, .number = X86_FEATURE_##id \
	}

/* The features that a spec decides. Any other is as QEMU's CPU has it. */
static struct {
	const char *name;
	unsigned int number;
	bool present;
} features[] = {
	FEATURE(ACC_POWER),
	FEATURE(AMD_LBR_PMC_FREEZE),
	FEATURE(AMD_LBR_V2),
	FEATURE(APERFMPERF),
	FEATURE(ARCH_LBR),
	FEATURE(ARCH_PERFMON),
	FEATURE(ARCH_PERFMON_EXT),
	FEATURE(BRS),
	FEATURE(BTS),
	FEATURE(DTES64),
	FEATURE(DTHERM),
	FEATURE(HLE),
	FEATURE(HYBRID_CPU),
	FEATURE(HYPERVISOR),
	FEATURE(IBS),
	FEATURE(INTEL_PT),
	FEATURE(IRPERF),
	FEATURE(PDCM),
	FEATURE(PEBS),
	FEATURE(PERFCTR_CORE),
	FEATURE(PERFCTR_LLC),
	FEATURE(PERFCTR_NB),
	FEATURE(PERFMON_V2),
	FEATURE(PTI),
	FEATURE(PTSC),
	FEATURE(RAPL),
	FEATURE(RTM),
	FEATURE(RTM_ALWAYS_ABORT),
	FEATURE(TOPOEXT),
	FEATURE(TSX_FORCE_ABORT),
	FEATURE(VMX),
	FEATURE(XSAVES),
};

#define CONFIG_SPACE_DWORDS (PCI_CFG_SPACE_EXP_SIZE / 4)
#define MULTI_FUNCTION_HEADER (0x80 << 16)

struct shim_leaf {
	u32 cpus;
	u32 leaf;
	u32 subleaf;
	u32 registers[4];
};

struct shim_msr {
	u32 cpus;
	u32 number;
	u64 value;
};

struct shim_qword {
	u64 address;
	u64 value;
};

struct shim_function {
	u32 bus;
	u32 devfn;
	u32 config[CONFIG_SPACE_DWORDS];
};

/* The spec is read before memory can be allocated, so its tables have fixed sizes. */
static struct shim_leaf leaves[128];
static struct shim_msr msrs[256];
static struct shim_qword qwords[1024];
static struct shim_function functions[128];
static int leaf_count, msr_count, qword_count, function_count;

/* Reading the spec */

/* The CPUs that the last "on" record named. */
static u32 chosen_cpus = ~0U;

static bool parse_feature(const char *line)
{
	char name[32];
	int i;

	if (sscanf(line, "cap %31s", name) != 1)
		return false;
	for (i = 0; i < ARRAY_SIZE(features); i++) {
		if (strcasecmp(name, features[i].name) == 0) {
			features[i].present = true;
			return true;
		}
	}
	panic("oracle: the shim has no cap '%s'", name);
}

static bool parse_leaf(const char *line)
{
	struct shim_leaf *leaf = &leaves[leaf_count];
	u32 *values = leaf->registers;

	if (sscanf(line, "cpuid %x %x %x %x %x %x", &leaf->leaf, &leaf->subleaf, &values[0],
		   &values[1], &values[2], &values[3]) != 6)
		return false;
	leaf->cpus = chosen_cpus;
	leaf_count++;
	return true;
}

static bool parse_msr(const char *line)
{
	struct shim_msr *msr = &msrs[msr_count];

	if (sscanf(line, "msr %x %llx", &msr->number, &msr->value) != 2)
		return false;
	msr->cpus = chosen_cpus;
	msr_count++;
	return true;
}

static bool parse_qword(const char *line)
{
	struct shim_qword *qword = &qwords[qword_count];

	if (sscanf(line, "mem %llx %llx", &qword->address, &qword->value) != 2)
		return false;
	qword_count++;
	return true;
}

static bool parse_function(const char *line)
{
	struct shim_function *function = &functions[function_count];
	u32 device;

	if (sscanf(line, "pci %x %x %x", &function->bus, &function->devfn, &device) != 3)
		return false;
	function->config[PCI_VENDOR_ID / 4] = device << 16 | PCI_VENDOR_ID_INTEL;
	/* Linux looks for the extended configuration space of a host bridge unasked. */
	function->config[PCI_CLASS_REVISION / 4] = PCI_CLASS_BRIDGE_HOST << 16;
	function->config[PCI_HEADER_TYPE / 4] = MULTI_FUNCTION_HEADER;
	function_count++;
	return true;
}

static bool parse_config_dword(const char *line)
{
	u32 offset, value;

	if (sscanf(line, "cfg %x %x", &offset, &value) != 2)
		return false;
	if (function_count == 0 || offset >= PCI_CFG_SPACE_EXP_SIZE)
		return false;
	functions[function_count - 1].config[offset / 4] = value;
	return true;
}

static void parse_record(const char *line)
{
	if (leaf_count == ARRAY_SIZE(leaves) || msr_count == ARRAY_SIZE(msrs) ||
	    qword_count == ARRAY_SIZE(qwords) || function_count == ARRAY_SIZE(functions))
		panic("oracle: the spec has too many records");
	if (sscanf(line, "on %x", &chosen_cpus) == 1)
		return;
	if (parse_feature(line) || parse_leaf(line) || parse_msr(line) || parse_qword(line) ||
	    parse_function(line) || parse_config_dword(line))
		return;
	panic("oracle: bad record '%s'", line);
}

/* QEMU's firmware configuration device: a port that selects an item, and one that reads it. */
#define FW_CFG_SELECTOR_PORT 0x510
#define FW_CFG_DATA_PORT 0x511
#define FW_CFG_DIRECTORY 0x19

static void read_firmware_file(const char *name, char *text, u32 room)
{
	struct {
		__be32 size;
		__be16 selector;
		__be16 reserved;
		char name[56];
	} file;
	__be32 count;
	int i;

	outw(FW_CFG_DIRECTORY, FW_CFG_SELECTOR_PORT);
	insb(FW_CFG_DATA_PORT, &count, sizeof(count));
	for (i = 0; i < be32_to_cpu(count); i++) {
		insb(FW_CFG_DATA_PORT, &file, sizeof(file));
		if (strcmp(file.name, name) != 0)
			continue;
		if (be32_to_cpu(file.size) >= room)
			panic("oracle: the spec is too long");
		outw(be16_to_cpu(file.selector), FW_CFG_SELECTOR_PORT);
		insb(FW_CFG_DATA_PORT, text, be32_to_cpu(file.size));
		return;
	}
}

/* No lock is needed: the first call comes from init_hw_perf_events(), while one CPU runs. */
static void load_spec(void)
{
	static char text[1 << 16];
	static bool loaded;
	char *rest = text;
	char *line;

	if (loaded)
		return;
	loaded = true;
	read_firmware_file("opt/oracle", text, sizeof(text));
	while ((line = strsep(&rest, "\n"))) {
		if (*line != '\0')
			parse_record(line);
	}
}

/* Features and CPUID */

bool oracle_has(unsigned int feature)
{
	int i;

	load_spec();
	for (i = 0; i < ARRAY_SIZE(features); i++) {
		if (features[i].number == feature)
			return features[i].present;
	}
	return test_bit(feature, (unsigned long *)boot_cpu_data.x86_capability);
}

static u32 cpuid_on(int cpu, u32 leaf, u32 subleaf, enum oracle_register index)
{
	int i;

	load_spec();
	/* A later record wins. */
	for (i = leaf_count - 1; i >= 0; i--) {
		const struct shim_leaf *record = &leaves[i];

		if (record->leaf == leaf && record->subleaf == subleaf && (record->cpus & BIT(cpu)))
			return record->registers[index];
	}
	if (leaf != ORACLE_CORE_TYPE_LEAF)
		pr_warn("oracle: CPUID %x.%x is not in the spec\n", leaf, subleaf);
	return 0;
}

u32 oracle_cpuid(u32 leaf, u32 subleaf, enum oracle_register index)
{
	return cpuid_on(raw_smp_processor_id(), leaf, subleaf, index);
}

struct cpuinfo_x86 *oracle_cpu_data(int cpu)
{
	struct cpuinfo_x86 *data = &cpu_data(cpu);

#ifdef ORACLE_TYPE_IN_CPU_DATA
	if (oracle_has(X86_FEATURE_HYBRID_CPU)) {
		const u32 core_type = cpuid_on(cpu, ORACLE_CORE_TYPE_LEAF, 0, ORACLE_EAX);

		data->topo.intel_type = core_type >> 24;
		data->topo.intel_native_model_id = core_type & 0xffffff;
	}
#endif
	return data;
}

/* MSRs */

static u64 initial_msr_value(int cpu, u32 number)
{
	int i;

	load_spec();
	for (i = msr_count - 1; i >= 0; i--) {
		if (msrs[i].number == number && (msrs[i].cpus & BIT(cpu)))
			return msrs[i].value;
	}
	return 0;
}

#define MSR_HASH_BITS 11

/* Every MSR exists and keeps what is written to it. Each CPU has a hash table of those in use. */
static u64 *msr_value(int cpu, u32 number)
{
	static struct {
		bool in_use;
		u32 number;
		u64 value;
	} tables[NR_CPUS][1 << MSR_HASH_BITS];
	u32 slot = hash_32(number, MSR_HASH_BITS);

	while (tables[cpu][slot].in_use && tables[cpu][slot].number != number)
		slot = (slot + 1) % ARRAY_SIZE(tables[cpu]);
	if (!tables[cpu][slot].in_use) {
		tables[cpu][slot].in_use = true;
		tables[cpu][slot].number = number;
		tables[cpu][slot].value = initial_msr_value(cpu, number);
	}
	return &tables[cpu][slot].value;
}

u64 oracle_rdmsr(int cpu, u32 msr)
{
	return *msr_value(cpu, msr);
}

int oracle_wrmsr(int cpu, u32 msr, u64 value)
{
	*msr_value(cpu, msr) = value;
	return 0;
}

/* MMIO: each mapping is ordinary memory that starts as a copy of the spec's. */

void __iomem *oracle_ioremap(u64 address, size_t size)
{
	/* The last qword may start inside the range and end outside it. */
	u8 *copy = vzalloc(size + sizeof(u64));
	int i;

	if (!copy)
		return NULL;
	for (i = 0; i < qword_count; i++) {
		const struct shim_qword *qword = &qwords[i];

		if (qword->address >= address && qword->address < address + size)
			memcpy(copy + (qword->address - address), &qword->value, sizeof(u64));
	}
	return (void __iomem *)copy;
}

void oracle_iounmap(void __iomem *address)
{
	vfree((void *)address);
}

/* PCI */

static u8 *config_space(const struct pci_bus *bus, unsigned int devfn)
{
	/* A scan skips a slot without function 0, so this stands in where the spec has none. */
	static u32 placeholder[CONFIG_SPACE_DWORDS] = {
		[PCI_VENDOR_ID / 4] = 0xfffeU << 16 | PCI_VENDOR_ID_INTEL,
		[PCI_CLASS_REVISION / 4] = PCI_CLASS_SYSTEM_OTHER << 16,
		[PCI_HEADER_TYPE / 4] = MULTI_FUNCTION_HEADER,
	};
	u32 *found = NULL;
	int i;

	for (i = 0; i < function_count; i++) {
		if (functions[i].bus != bus->number)
			continue;
		if (functions[i].devfn == devfn)
			return (u8 *)functions[i].config;
		if (PCI_DEVFN(PCI_SLOT(functions[i].devfn), 0) == devfn)
			found = placeholder;
	}
	return (u8 *)found;
}

static int config_read(struct pci_bus *bus, unsigned int devfn, int offset, int size, u32 *value)
{
	const u8 *space = config_space(bus, devfn);

	if (!space) {
		*value = ~0U;
		return PCIBIOS_SUCCESSFUL;
	}
	*value = 0;
	memcpy(value, space + offset, size);
	return PCIBIOS_SUCCESSFUL;
}

/* The standard header is read-only, so that Linux's sizing of the BARs leaves them as they are. */
static int config_write(struct pci_bus *bus, unsigned int devfn, int offset, int size, u32 value)
{
	u8 *space = config_space(bus, devfn);

	if (space && offset >= PCI_STD_HEADER_SIZEOF)
		memcpy(space + offset, &value, size);
	return PCIBIOS_SUCCESSFUL;
}

static int __init oracle_init(void)
{
	static struct pci_ops operations = { .read = config_read, .write = config_write };
	static struct pci_sysdata sysdata = { .node = NUMA_NO_NODE };
	int i;

	/* The RAPL driver asks through x86_match_cpu(), which is outside the shim's reach. */
	if (oracle_has(X86_FEATURE_RAPL))
		set_cpu_cap(&boot_cpu_data, X86_FEATURE_RAPL);
	for (i = 0; i < function_count; i++) {
		if (!pci_find_bus(0, functions[i].bus))
			pci_bus_add_devices(pci_scan_bus(functions[i].bus, &operations, &sysdata));
	}
	return 0;
}

/* After the PCI core has started, and before the uncore driver does. */
fs_initcall_sync(oracle_init);
