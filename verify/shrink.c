#include "verify/shrink.h"

#include "base/text.h"
#include "verify/generate.h"
#include "verify/pool.h"

struct shrinker {
	const struct verify_settings *settings;
	const struct profile_request *layers;
	const struct test_case *test;
	enum mistake mistake;
	struct strings lines; /* Those that are gone are NULL. */
	struct shrunk *best;
};

void shrunk_free(struct shrunk *shrunk)
{
	buf_free(&shrunk->profile);
	buf_free(&shrunk->event);
}

/* The PMU that stands where the case's did. Its name may have lost its number. */
static const struct pmu *find_heir(const struct machine *machine, const struct pmu *pmu)
{
	VEC_EACH(def, &machine->defs)
		if (streq((*def)->section, pmu->def->section) && (*def)->instances)
			return &machine->pmus
					.at[(*def)->first + MIN(pmu->turn, (*def)->instances - 1)];
	return NULL;
}

static int note_mistake(void *data, const struct test_case *test, const struct outcome *outcome,
			struct error *err)
{
	(void)test;
	(void)err;
	*(enum mistake *)data = outcome->diagnosis.mistake;
	return 0;
}

/* 1 if the mistake is still there without the lines from @start up to @end, which then go. */
static int try_without(struct shrinker *s, size_t start, size_t end, struct error *err)
{
	AUTO_SUITE struct suite suite = { 0 };
	enum mistake mistake = MISTAKE_NONE;
	AUTO_BUF struct buf profile = { 0 };
	struct profile_request request = *s->layers;
	struct test_case test;

	for (size_t i = 0; i < s->lines.n; i++)
		if (s->lines.at[i] && (i < start || i >= end))
			buf_printf(&profile, "%s\n", s->lines.at[i]);
	request.name = "shrunk";
	request.text = buf_text(&profile);
	if (suite_load(&suite, &request, err) < 0)
		return 0;

	const struct pmu *pmu = find_heir(suite.machine, s->test->pmu);

	if (!pmu ||
	    !case_make(suite.machine, pmu, s->test->kind, s->test->terms, &suite.arena, &test))
		return 0;
	ARENA_PUSH(&suite.arena, &suite.cases, test);

	const int r = pool_run(s->settings, &suite, note_mistake, &mistake, err);

	if (r < 0 || mistake != s->mistake)
		return r;
	for (size_t i = start; i < end; i++)
		s->lines.at[i] = NULL;
	buf_cut(&s->best->profile, 0);
	buf_cut(&s->best->event, 0);
	buf_puts(&s->best->profile, buf_text(&profile));
	buf_puts(&s->best->event, test.event);
	return 1;
}

static bool is_header(const char *line)
{
	return line && *line == '[';
}

/* Tries each line in turn, and a header with its whole section. 1 if anything went. */
static int shrink_once(struct shrinker *s, struct error *err)
{
	int progress = 0;

	for (size_t i = 0; i < s->lines.n; i++) {
		size_t end = i + 1;

		while (is_header(s->lines.at[i]) && end < s->lines.n &&
		       !is_header(s->lines.at[end]))
			end++;

		const int r = s->lines.at[i] ? try_without(s, i, end, err) : 0;

		if (r < 0)
			return r;
		progress |= r;
	}
	return progress;
}

int shrink(const struct verify_settings *settings, const struct profile_request *layers,
	   const struct suite *suite, const struct test_case *test, enum mistake mistake,
	   struct shrunk *ret, struct error *err)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct shrinker s = { .settings = settings,
			      .layers = layers,
			      .test = test,
			      .mistake = mistake,
			      .best = ret };
	AUTO_BUF struct buf profile = { 0 };
	int r;

	generate_profile(suite->seed, &profile);

	char *rest = profile.data;

	for (const char *line; (line = text_next(&rest, "\n"));)
		ARENA_PUSH(&arena, &s.lines, line);
	do
		r = shrink_once(&s, err);
	while (r > 0);
	return r;
}
