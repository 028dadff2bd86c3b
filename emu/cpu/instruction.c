#include "emu/cpu/instruction.h"

#include <string.h>

#include "base/zydis.h"

enum {
	OPCODE_SHORT_BRANCH = 0x70,
	CONDITION_MASK = 0x0f,
};

static bool is_direct(const ZydisDecodedInstruction *decoded)
{
	return decoded->raw.imm[0].is_relative;
}

static bool is_rip_relative(const ZydisDecodedInstruction *decoded)
{
	return (decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE) && !is_direct(decoded);
}

static enum instruction_kind kind_of_jump(const ZydisDecodedInstruction *decoded)
{
	if (is_direct(decoded))
		return INSTRUCTION_JUMP;
	/* A jump through one variable is a call of another file's function, and has no table. */
	if (is_rip_relative(decoded))
		return INSTRUCTION_END;
	return INSTRUCTION_COMPUTED_JUMP;
}

static enum instruction_kind kind_by_category(const ZydisDecodedInstruction *decoded)
{
	const int family = decoded->opcode & ~CONDITION_MASK;

	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		if (family == OPCODE_SHORT_BRANCH || family == OPCODE_LONG_BRANCH)
			return INSTRUCTION_BRANCH;
		return INSTRUCTION_FIXED;
	case ZYDIS_CATEGORY_RET:
		return INSTRUCTION_END;
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_CET:
	case ZYDIS_CATEGORY_INTERRUPT:
	case ZYDIS_CATEGORY_SYSCALL:
		return INSTRUCTION_FIXED;
	default:
		break;
	}
	/* A program may catch the fault of a privileged instruction, and look where it was. */
	if (is_direct(decoded) || (decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED))
		return INSTRUCTION_FIXED;
	if (is_rip_relative(decoded) && decoded->address_width != 64)
		return INSTRUCTION_FIXED;
	return INSTRUCTION_PLAIN;
}

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CPUID:
		return INSTRUCTION_CPUID;
	case ZYDIS_MNEMONIC_RDPMC:
		return INSTRUCTION_RDPMC;
	case ZYDIS_MNEMONIC_SYSCALL:
		return INSTRUCTION_SYSCALL;
	case ZYDIS_MNEMONIC_NOP:
		return INSTRUCTION_NOP;
	case ZYDIS_MNEMONIC_INT3:
		return INSTRUCTION_INT3;
	case ZYDIS_MNEMONIC_JMP:
		return kind_of_jump(decoded);
	case ZYDIS_MNEMONIC_UD2:
		return INSTRUCTION_END;
	default:
		return kind_by_category(decoded);
	}
}

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *ret)
{
	ZydisDecodedInstruction decoded;

	if (ZYAN_FAILED(
		    zydis.DecoderDecodeInstruction(&zydis.decoder, NULL, bytes, size, &decoded)))
		return false;
	*ret = (struct instruction){ .address = address,
				     .kind = kind_of(&decoded),
				     .size = decoded.length,
				     .condition = decoded.opcode & CONDITION_MASK };
	memcpy(ret->bytes, bytes, decoded.length);

	if (is_direct(&decoded)) {
		ret->target = instruction_end(ret) + (uint64_t)decoded.raw.imm[0].value.s;
	} else if (is_rip_relative(&decoded)) {
		ret->mention = instruction_end(ret) + (uint64_t)decoded.raw.disp.value;
		ret->displacement_at = decoded.raw.disp.offset;
	} else if (decoded.raw.imm[0].size >= 32) {
		ret->mention = decoded.raw.imm[0].value.u;
	} else if (decoded.raw.disp.size >= 32) {
		ret->mention = (uint64_t)decoded.raw.disp.value;
	}
	return true;
}
