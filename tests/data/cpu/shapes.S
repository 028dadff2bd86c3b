/*
 * Code that is hard to patch. Each function takes a path's number, and gives the first four letters
 * of the CPU's vendor, or 0 if it finds that something was harmed.
 */
	.text

/* The filling keeps all padding out of a short jump's reach. */
.macro	begin name
	.fill 130, 1, 0xc3
	.globl \name
	.type \name, @function
\name:	.cfi_startproc
	push %rbx
.endm

.macro	finish
	mov %ebx, %eax
	pop %rbx
	ret
.endm

.macro	end name
	.cfi_endproc
	.size \name, . - \name
	.fill 130, 1, 0xc3
.endm

begin after_long_instruction
	mov $0, %eax
	cpuid
	finish
end after_long_instruction

begin between_short_instructions
	xor %eax, %eax
	cpuid
	finish
end between_short_instructions

begin jumped_to
	xor %eax, %eax
	test %edi, %edi
	jnz 1f
	mov $0, %eax
1:	cpuid
	finish
end jumped_to

begin with_moved_operand
	mov zero(%rip), %eax
	cpuid
	finish
end with_moved_operand

/* Nothing but the branch and the jump is left to make room. */
begin with_moved_branch
	xor %eax, %eax
	test %edi, %edi
	jmp 1f
1:	cpuid
	jnz 2f
	jmp 3f
2:	test %edi, %edi
	cmovz %edi, %ebx
	finish
3:	test %edi, %edi
	cmovnz zero(%rip), %ebx
	finish
end with_moved_branch

/* Path 1 enters after the first CPUID, in the bytes that a careless patch would take. */
begin entered_by_table
	xor %eax, %eax
	cpuid
	xor %eax, %eax
	lea offsets(%rip), %rdx
	movslq (%rdx, %rdi, 4), %rcx
	add %rdx, %rcx
	jmp *%rcx
.Lfirst:
	mov $0, %eax
.Lsecond:
	cpuid
	finish
end entered_by_table

begin entered_by_addresses
	xor %eax, %eax
	lea addresses(%rip), %rdx
	jmp *(%rdx, %rdi, 8)
.Lthird:
	mov $0, %eax
.Lfourth:
	cpuid
	finish
end entered_by_addresses

begin entered_from_afar
	xor %eax, %eax
	test %edi, %edi
	jnz cold_part
	xor %ecx, %ecx
	xor %eax, %eax
.Lback:
	cpuid
	finish
end entered_from_afar

begin keeps_state
	movq $7, -128(%rsp)
	mov $1, %r8d; mov $2, %r9d; mov $3, %r10d; mov $4, %r11d; mov $5, %esi; mov $6, %edi
	mov $0, %eax
	stc
	cpuid
	adc -128(%rsp), %r8
	add %r9, %r8; add %r10, %r8; add %r11, %r8; add %rsi, %r8; add %rdi, %r8
	cmp $29, %r8
	cmovne zero(%rip), %ebx
	finish
end keeps_state

/* The bytes of CPUID, as an operand and as data in the function. */
begin beside_lookalikes
	mov $0x90a20f90, %esi
	xor %eax, %eax
	cpuid
	cmp 1f(%rip), %esi
	cmovne zero(%rip), %ebx
	finish
1:	.byte 0x90, 0x0f, 0xa2, 0x90, 0x31, 0xc0, 0x31, 0xc0
end beside_lookalikes

/* Their stubs take more than the spare end of a page. */
begin many_times
	.rept 300
	mov $0, %eax
	cpuid
	.endr
	finish
end many_times

/* As without_room, but with padding to hop to. */
begin beside_padding
	xor %eax, %eax
	jmp 1f
1:	cpuid
	.globl beside_padding_exit
beside_padding_exit:
	finish
	.fill 8, 1, 0xcc
	.balign 16, 0xcc
end beside_padding

/* Jumps may land on both sides of it. */
begin without_room
	xor %eax, %eax
	jmp 1f
1:
	.globl without_room_site
without_room_site:
	cpuid
	.globl without_room_exit
without_room_exit:
	finish
end without_room

	.fill 4096, 1, 0xc3
cold_part:
	.cfi_startproc
	jmp .Lback
	.cfi_endproc

	.section .rodata
zero:	.long 0
offsets:
	.long .Lfirst - offsets, .Lsecond - offsets

	.section .data.rel.ro, "aw"
	.balign 8
addresses:
	.quad .Lthird, .Lfourth

	.section .note.GNU-stack, "", @progbits
