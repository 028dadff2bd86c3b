/* Prints what both paths through each function of shapes.S take the CPU's vendor to be. */
#include <stdint.h>
#include <stdio.h>

#define SHOW(name)                   \
	do {                         \
		uint32_t name(long); \
		show(#name, name);   \
	} while (0)

static void show(const char *name, uint32_t (*function)(long path))
{
	const uint32_t vendors[] = { function(0), function(1) };

	printf("%s %.4s %.4s\n", name, (const char *)&vendors[0], (const char *)&vendors[1]);
}

int main(void)
{
	SHOW(after_long_instruction);
	SHOW(between_short_instructions);
	SHOW(jumped_to);
	SHOW(with_moved_operand);
	SHOW(with_moved_branch);
	SHOW(entered_by_table);
	SHOW(entered_by_addresses);
	SHOW(entered_from_afar);
	SHOW(keeps_state);
	SHOW(beside_lookalikes);
	SHOW(many_times);
	SHOW(beside_padding);
	SHOW(without_room);
	return 0;
}
