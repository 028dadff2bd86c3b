#include "emu/payload/decoder.h"

#ifdef __x86_64__

#include "base/zydis.h"

enum {
	X86_BP = 6,
	X86_SP = 7,
	X86_IP = 8,
	X86_R8 = 16,
	WORD_SIZE = 8,
};

const struct host_registers host_registers = { .stack_pointer = X86_SP,
					       .program_counter = X86_IP,
					       .frame_pointer = X86_BP,
					       .needed = 0xff01ff,
					       .call_size = 5 };

static bool zydis_is_loaded;

int decoder_load(struct error *err)
{
	const int r = zydis_load(err);

	zydis_is_loaded = r == 0;
	return r;
}

/* False for a register that is not sampled, such as a vector of indexes. */
static bool number_register(ZydisRegister name, uint8_t *ret)
{
	static const ZydisRegister first_eight[] = {
		ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_RDX,
		ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RSP,
	};

	*ret = NO_REGISTER;
	for (size_t i = 0; i < ARRAY_SIZE(first_eight); i++)
		if (first_eight[i] == name)
			*ret = (uint8_t)i;
	if (name >= ZYDIS_REGISTER_R8 && name <= ZYDIS_REGISTER_R15)
		*ret = (uint8_t)(X86_R8 + name - ZYDIS_REGISTER_R8);
	return *ret != NO_REGISTER || name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP;
}

static void take_memory_operand(const ZydisDecodedOperand *operand, struct decoded_instruction *ret)
{
	struct memory_operand memory = { .displacement = (uint64_t)operand->mem.disp.value,
					 .scale = operand->mem.scale,
					 .size = (uint8_t)MIN(operand->size / 8, UINT8_MAX) };

	/* A sample does not hold the bases of these two segments. */
	if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
	    operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
		return;
	if (!number_register(operand->mem.base, &memory.base) ||
	    !number_register(operand->mem.index, &memory.index))
		return;
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		memory.displacement += ret->address + ret->size;
	if ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) && ret->load.size == 0)
		ret->load = memory;
	if ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) && ret->store.size == 0)
		ret->store = memory;
}

static enum control_flow flow_of(const ZydisDecodedInstruction *decoded,
				 const ZydisDecodedOperand *first)
{
	const bool is_direct = first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return is_direct ? FLOW_CONDITIONAL : FLOW_NEXT;
	case ZYDIS_CATEGORY_UNCOND_BR:
		if (first->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    first->mem.base == ZYDIS_REGISTER_RIP)
			return FLOW_IMPORT;
		return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	case ZYDIS_CATEGORY_INTERRUPT:
		return FLOW_UNKNOWN;
	default:
		if (decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ||
		    decoded->mnemonic == ZYDIS_MNEMONIC_HLT)
			return FLOW_UNKNOWN;
		return FLOW_NEXT;
	}
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

/* For an instruction whose first operand is the stack pointer, which it changes. */
static enum stack_effect effect_of_writing_sp(ZydisMnemonic mnemonic,
					      const ZydisDecodedOperand *source, int32_t *amount)
{
	const bool is_number = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (mnemonic == ZYDIS_MNEMONIC_ADD && is_number) {
		*amount = (int32_t)source->imm.value.s;
		return STACK_ADD;
	}
	if (mnemonic == ZYDIS_MNEMONIC_SUB && is_number) {
		*amount = (int32_t)-source->imm.value.s;
		return STACK_ADD;
	}
	if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(source, ZYDIS_REGISTER_RBP))
		return STACK_FROM_FRAME;
	if (mnemonic != ZYDIS_MNEMONIC_LEA || source->mem.index != ZYDIS_REGISTER_NONE)
		return STACK_UNKNOWN;
	*amount = (int32_t)source->mem.disp.value;
	if (source->mem.base == ZYDIS_REGISTER_RSP)
		return STACK_ADD;
	return source->mem.base == ZYDIS_REGISTER_RBP ? STACK_FROM_FRAME : STACK_UNKNOWN;
}

static enum stack_effect stack_effect_of(ZydisMnemonic mnemonic,
					 const ZydisDecodedOperand *operands, int32_t *amount)
{
	const bool names_frame = is_register(&operands[0], ZYDIS_REGISTER_RBP);

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFQ:
		*amount = -WORD_SIZE;
		return names_frame ? STACK_PUSH_FRAME : STACK_ADD;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFQ:
		*amount = WORD_SIZE;
		return names_frame ? STACK_POP_FRAME : STACK_ADD;
	case ZYDIS_MNEMONIC_LEAVE:
		*amount = WORD_SIZE;
		return STACK_LEAVE;
	default:
		break;
	}
	if (mnemonic == ZYDIS_MNEMONIC_MOV && names_frame &&
	    is_register(&operands[1], ZYDIS_REGISTER_RSP))
		return STACK_SET_FRAME;
	if (is_register(&operands[0], ZYDIS_REGISTER_RSP) &&
	    (operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return effect_of_writing_sp(mnemonic, &operands[1], amount);
	return STACK_ADD;
}

struct decoded_instruction decoder_read(uint64_t address, const uint8_t *bytes, size_t size)
{
	struct decoded_instruction instruction = { .address = address };
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;

	if (!zydis_is_loaded ||
	    ZYAN_FAILED(zydis.DecoderDecodeFull(&zydis.decoder, bytes, size, &decoded, operands)))
		return instruction;
	instruction.size = decoded.length;
	instruction.flow = flow_of(&decoded, &operands[0]);
	if (operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[0].imm.is_relative)
		instruction.target = address + decoded.length + operands[0].imm.value.u;
	instruction.is_filler = decoded.mnemonic == ZYDIS_MNEMONIC_NOP ||
				decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64;
	/* A long NOP has an operand in memory, which it never touches. */
	if (instruction.is_filler)
		return instruction;
	if (instruction.flow == FLOW_NEXT)
		instruction.stack_effect =
			stack_effect_of(decoded.mnemonic, operands, &instruction.stack_amount);
	for (size_t i = 0; i < decoded.operand_count; i++)
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			take_memory_operand(&operands[i], &instruction);
	instruction.is_locked = (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
				decoded.mnemonic == ZYDIS_MNEMONIC_XCHG;
	return instruction;
}

#else

const struct host_registers host_registers = {
#if defined(__aarch64__)
	.stack_pointer = 31,
	.program_counter = 32,
	.needed = BIT(31) | BIT(32),
#elif defined(__powerpc64__)
	.stack_pointer = 1,
	.program_counter = 32,
	.needed = BIT(1) | BIT(32),
#elif defined(__riscv)
	.stack_pointer = 2,
	.program_counter = 0,
	.needed = BIT(2) | BIT(0),
#endif
	.frame_pointer = NO_REGISTER,
	.call_size = 4
};

int decoder_load(struct error *err)
{
	return error_set(err, -ENOSYS, "pmufs decodes only the instructions of x86-64");
}

struct decoded_instruction decoder_read(uint64_t address, const uint8_t *bytes, size_t size)
{
	(void)bytes;
	(void)size;
	return (struct decoded_instruction){ .address = address };
}

#endif
