#!/usr/bin/env bats
# CPUID reaches pmufs on every kernel that it runs on. cpu-patching.bats has the hard cases.
load helpers

@test "a program sees the machine's vendor, whichever the host's is" {
	[ "$(uname -m)" = x86_64 ] || skip "only an x86-64 has the instruction"
	run -0 pmufs run skylake-sp -- self-counter vendor
	assert_output GenuineIntel
	run -0 pmufs run zen4 -- self-counter vendor
	assert_output AuthenticAMD
}
