/* Chance, and the hashing of numbers. Both are SplitMix64, of Steele, Lea and Flood. */
#pragma once

#include "base/mem.h"

static inline uint64_t scramble(uint64_t number)
{
	number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	number = (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb);
	return number ^ number >> 31;
}

static inline uint64_t scramble_pair(uint64_t first, uint64_t second)
{
	return scramble(scramble(first) + second);
}

struct dice {
	uint64_t state;
};

/* Above 0, and up to 1. */
static inline double dice_roll(struct dice *dice)
{
	dice->state += UINT64_C(0x9e3779b97f4a7c15);
	return (double)((scramble(dice->state) >> 11) + 1) / (double)BIT(53);
}

static inline bool dice_say(struct dice *dice, double chance)
{
	return dice_roll(dice) <= chance;
}
