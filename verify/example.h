/* A sketch that has been loaded, and the search for a simpler one that still fails. */
#pragma once

#include "verify/outcome.h"
#include "verify/sketch.h"
#include "verify/suite.h"
#include "verify/traits.h"

/* All zero is none. */
struct example {
	struct buf profile;
	struct suite suite; /* It has one case. */
	struct traits traits;
	struct outcome outcome; /* Once it has been run. */
};

#define AUTO_EXAMPLE AUTO(example_free)

/* Fills the zeroed @ret. False if the profile is refused, or if the case has no answer on it. */
bool example_load(const struct sketch *sketch, struct example *ret);
void example_free(struct example *example);

/* What one bug looks like from outside. Several mistakes are one symptom: all wrong bits are. */
enum symptom {
	SYMPTOM_NONE,
	SYMPTOM_REFUSED,
	SYMPTOM_ACCEPTED,
	SYMPTOM_WRONG_PMU,
	SYMPTOM_WRONG_BITS,
	SYMPTOM_WRONG_CPUS,
	SYMPTOM_WRONG_MODIFIER,
	SYMPTOM_CRASH,
	SYMPTOM_TIMEOUT,
};

enum symptom symptom_of(const struct test_case *test, enum mistake mistake);

/* Runs the program under test on the one case of a suite. */
struct example_runner {
	int (*run)(void *data, const struct suite *suite, struct outcome *ret, struct error *err);
	void *data;
};

/* Set @runner, @symptom and @traits, and leave the rest zero. */
struct search {
	struct example_runner runner;
	enum symptom symptom;
	uint64_t wording;     /* If not 0, the program must also say this. See message.h. */
	struct traits traits; /* Of the simplest case so far. */
	struct sketch sketch; /* The simplest so far, */
	struct example best;  /* and its example, whose profile is empty until there is one. */
	unsigned int runs;
	int error; /* The first failure of @runner, with @err. Nothing runs after it. */
	struct error err;
	struct arena arena; /* For the sketches. */
};

#define AUTO_SEARCH AUTO(search_free)

/*
 * Makes @sketch the simplest so far, if the program shows the symptom on it too. A sketch with a
 * trait that the last one lacked is not even run, since it could fail for another reason.
 */
bool search_try(struct search *search, const struct sketch *sketch);
void search_free(struct search *search);
