/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The build forces this header into every object under arch/x86/events, and into no other. The
 * drivers stay unedited: only the accessors through which they see the hardware are replaced. A
 * name that just some versions of Linux use does no harm in the others.
 */
#include <linux/io.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include <asm/apic.h>
#include <asm/cpu.h>
#include <asm/cpufeature.h>
#include <asm/msr.h>
#include <asm/processor.h>

/* The versions that have this header also keep a hybrid's core type in struct cpuinfo_x86. */
#if __has_include(<asm/cpuid/api.h>)
#include <asm/cpuid/api.h>
#define ORACLE_TYPE_IN_CPU_DATA
#endif

#define ORACLE_CORE_TYPE_LEAF 0x1a

enum oracle_register {
	ORACLE_EAX,
	ORACLE_EBX,
	ORACLE_ECX,
	ORACLE_EDX,
};

bool oracle_has(unsigned int feature);
u32 oracle_cpuid(u32 leaf, u32 subleaf, enum oracle_register index);
struct cpuinfo_x86 *oracle_cpu_data(int cpu);
u64 oracle_rdmsr(int cpu, u32 msr);
int oracle_wrmsr(int cpu, u32 msr, u64 value);
void __iomem *oracle_ioremap(u64 address, size_t size);
void oracle_iounmap(void __iomem *address);

/* shim.c needs the real accessors. */
#ifndef ORACLE_ITSELF

/* Features */
#undef boot_cpu_has
#undef static_cpu_has
#undef this_cpu_has
#undef cpu_feature_enabled
#undef cpu_has
#undef cpu_data
#define boot_cpu_has(feature) oracle_has(feature)
#define static_cpu_has(feature) oracle_has(feature)
#define this_cpu_has(feature) oracle_has(feature)
#define cpu_feature_enabled(feature) oracle_has(feature)
#define cpu_has(data, feature) ((void)(data), oracle_has(feature))
#define cpu_data(cpu) (*oracle_cpu_data(cpu))

/* CPUID */
#define cpuid_count(leaf, subleaf, eax, ebx, ecx, edx)            \
	do {                                                      \
		*(eax) = oracle_cpuid(leaf, subleaf, ORACLE_EAX); \
		*(ebx) = oracle_cpuid(leaf, subleaf, ORACLE_EBX); \
		*(ecx) = oracle_cpuid(leaf, subleaf, ORACLE_ECX); \
		*(edx) = oracle_cpuid(leaf, subleaf, ORACLE_EDX); \
	} while (0)
#define cpuid(leaf, eax, ebx, ecx, edx) cpuid_count(leaf, 0, eax, ebx, ecx, edx)
#define cpuid_eax(leaf) oracle_cpuid(leaf, 0, ORACLE_EAX)
#define cpuid_ebx(leaf) oracle_cpuid(leaf, 0, ORACLE_EBX)
#define cpuid_ecx(leaf) oracle_cpuid(leaf, 0, ORACLE_ECX)
#define cpuid_edx(leaf) oracle_cpuid(leaf, 0, ORACLE_EDX)
#define get_this_hybrid_cpu_type() (cpuid_eax(ORACLE_CORE_TYPE_LEAF) >> 24)

/* MSRs. Every one exists, so the accessors that could fail give 0. */
#undef rdmsr
#undef rdmsrl
#undef rdmsrq
#undef native_wrmsrq
#undef rdpmc
#undef rdpmcl
#define ORACLE_READ(msr) oracle_rdmsr(raw_smp_processor_id(), msr)
#define ORACLE_WRITE(msr, value) oracle_wrmsr(raw_smp_processor_id(), msr, value)
#define ORACLE_JOIN(low, high) ((u32)(low) | (u64)(high) << 32)
#define rdmsr(msr, low, high)                        \
	do {                                         \
		u64 oracle_value = ORACLE_READ(msr); \
		(low) = oracle_value;                \
		(high) = oracle_value >> 32;         \
	} while (0)
#define wrmsr(msr, low, high) ORACLE_WRITE(msr, ORACLE_JOIN(low, high))
#define wrmsr_on_cpu(cpu, msr, low, high) oracle_wrmsr(cpu, msr, ORACLE_JOIN(low, high))
#define rdmsrq(msr, value) ((value) = ORACLE_READ(msr))
#define rdmsrq_on_cpu(cpu, msr, result)             \
	({                                          \
		*(result) = oracle_rdmsr(cpu, msr); \
		0;                                  \
	})
#define rdmsrq_safe(msr, result) rdmsrq_on_cpu(raw_smp_processor_id(), msr, result)
#define rdmsrq_safe_on_cpu rdmsrq_on_cpu
#define wrmsrq(msr, value) ((void)ORACLE_WRITE(msr, value))
#define wrmsrq_safe ORACLE_WRITE
#define wrmsrq_on_cpu oracle_wrmsr
#define native_rdmsrq ORACLE_READ
#define native_wrmsrq wrmsrq
#define rdpmc(counter) ((void)(counter), 0ULL)

/* The same accessors, as Linux 6 spells them. */
#define rdmsrl rdmsrq
#define rdmsrl_safe rdmsrq_safe
#define rdmsrl_on_cpu rdmsrq_on_cpu
#define rdmsrl_safe_on_cpu rdmsrq_on_cpu
#define wrmsrl wrmsrq
#define wrmsrl_safe wrmsrq_safe
#define __rdmsr ORACLE_READ
#define __wrmsr wrmsr
#define rdpmcl(counter, value) ((value) = rdpmc(counter))

/* MMIO, and the interrupt of IBS, which QEMU's APIC lacks. */
#undef ioremap
#undef iounmap
#define ioremap(address, size) oracle_ioremap(address, size)
#define iounmap(address) oracle_iounmap(address)
#define setup_APIC_eilvt(...) 0

#endif
