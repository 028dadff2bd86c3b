#include "emu/machine/model_build.h"

#include "base/text.h"
#include "emu/machine/expression.h"
#include "emu/machine/rate_keys.h"
#include "emu/machine/workload_fit.h"
#include "emu/profile/value.h"

#define OTHER_EVENTS "*"

enum {
	MAX_LETS = 1024,
	MAX_QUALIFIERS = 32,
	MACHINE_VARIABLES = 4, /* sockets, cores, threads and boxes */
};

/* What follows the prefix of the entry's key. */
static const char *subject_of(const struct entry *entry)
{
	return entry->key + strlen(entry->row->name);
}

static bool is_kind(const struct entry *entry, enum model_key kind)
{
	return entry->row->variant == (int)kind;
}

/* A template may speak of events and fields that a PMU lacks, but the PMU's own section may not. */
static int check_subject(const struct entry *entry, const struct pmu_def *def, struct error *err)
{
	const char *subject = subject_of(entry);
	struct config config;

	if (is_kind(entry, MODEL_RATE) && !streq(subject, OTHER_EVENTS) &&
	    !rate_find_config(def, subject, &config) && !pmu_lost_event(def, subject))
		return rate_refuse_event(entry, def, err);
	if (is_kind(entry, MODEL_QUALIFIER) && !catalog_find_field(&def->catalog, subject))
		return entry_error(err, entry, "%.80s has no format field '%.80s'", def->section,
				   subject);
	return 0;
}

static int collect_keys(const struct key *key, const struct key_reader *reader)
{
	const struct entries *entries = &reader->section->keys;
	struct pmu_def *def = reader->object;
	AUTO_MAP struct map seen = { 0 };

	for (size_t i = entries->n; i--;) {
		const struct entry *entry = &entries->at[i];

		if (entry->row != key || !map_add(&seen, entry->key) || !*entry->value)
			continue;
		if (entry->layer >= reader->own_layer) {
			const int r = check_subject(entry, def, reader->err);

			if (r < 0)
				return r;
		}
		ARENA_PUSH(reader->arena, &def->model.keys, *entry);
	}
	return 0;
}

static const struct entry *find_line(const struct model *model, const char *key)
{
	VEC_EACH(entry, &model->keys)
		if (streq(entry->key, key))
			return entry;
	return NULL;
}

/* The order of the lines matters, so they are written in that in which they were given. */
static void write_keys(const struct key *key, const void *object, struct key_values *out)
{
	const struct entries *entries = &((const struct pmu_def *)object)->model.keys;

	for (size_t i = entries->n; i--;)
		if (entries->at[i].row == key)
			key_value_add(out, entries->at[i].key, "%s", entries->at[i].value);
}

static void override_keys(const struct key *key, const void *wanted_def, const void *given_def,
			  struct key_values *out)
{
	const struct model *wanted = &((const struct pmu_def *)wanted_def)->model;
	const struct model *given = &((const struct pmu_def *)given_def)->model;
	struct key_values lines = { .arena = out->arena };

	VEC_EACH(old, &given->keys)
		if (old->row == key && !find_line(wanted, old->key))
			key_value_add(out, old->key, "%s", "");
	write_keys(key, wanted_def, &lines);
	VEC_EACH(line, &lines) {
		const struct entry *old = find_line(given, line->key);

		if (!old || !streq(old->value, line->text))
			ARENA_PUSH(out->arena, out, *line);
	}
}

const struct key_type key_type_model = { .read_all = collect_keys,
					 .write = write_keys,
					 .override = override_keys,
					 .is_for_opens = true };

struct model_builder {
	struct machine *machine;
	const struct key *quantities;
	struct pmu_def *def;
	size_t states;
	size_t state; /* The one that is being evaluated. */
	int depth;
	struct error *err;
};

static int read_usual_key(const struct model_builder *b, const struct entry *entry,
			  struct workload_spec *spec)
{
	const struct key_reader reader = { .object = spec, .err = b->err };
	struct suggestion suggestion = { .word = subject_of(entry) };

	for (const struct key *key = b->quantities; key->name; key++)
		if (strcaseeq(key->name, subject_of(entry)))
			return key->type->read(key, entry, &reader);
	for (const struct key *key = b->quantities; key->name; key++)
		suggestion_offer(&suggestion, key->name);
	error_write(b->err, entry->where, "%.80s: a workload has no quantity '%.80s'", entry->key,
		    subject_of(entry));
	error_suggest(b->err, &suggestion);
	return -EINVAL;
}

static int read_usual(const struct model_builder *b, const struct workload *base)
{
	struct model *model = &b->def->model;
	struct workload_spec spec = workload_spec_empty();
	AUTO_VEC struct entries in_order = { 0 };

	for (size_t i = model->keys.n; i--;) {
		const struct entry *entry = &model->keys.at[i];

		if (!is_kind(entry, MODEL_USUAL))
			continue;

		const int r = read_usual_key(b, entry, &spec);

		if (r < 0)
			return r;
		VEC_PUSH(&in_order, *entry);
	}

	const int r =
		workload_spec_check(&spec, &(struct section){ .keys = in_order }, "usual.", b->err);

	if (r < 0)
		return r;
	model->usual = workload_usual(base, &spec);
	return 0;
}

static const struct workload *list_workloads(struct machine *machine, const struct workload *usual)
{
	const size_t states = timeline_states(&machine->timeline);
	struct workload *workloads = arena_alloc(&machine->arena, states, sizeof(*workloads));

	for (size_t state = 0; state < states; state++)
		workloads[state] = timeline_workload(&machine->timeline, state, usual);
	return workloads;
}

static double *add_variable(const struct model_builder *b, const char *name,
			    const struct entry *let)
{
	struct arena *arena = &b->machine->arena;
	const struct model_variable variable = {
		.name = name,
		.let = let,
		.by_state = arena_alloc(arena, b->states, sizeof(double)),
	};

	ARENA_PUSH(arena, &b->def->model.variables, variable);
	return variable.by_state;
}

static void add_constant(const struct model_builder *b, const char *name, double value)
{
	double *by_state = add_variable(b, name, NULL);

	for (size_t state = 0; state < b->states; state++)
		by_state[state] = value;
}

/* How many of its counters a tool adds up for a whole machine: one for each instance and CPU. */
static int count_boxes(const struct machine *machine, const struct pmu_def *def)
{
	const struct topology *topology = &machine->topology;
	int boxes = 0;

	for (size_t turn = 0; turn < def->instances; turn++) {
		const struct pmu *pmu = &machine->pmus.at[def->first + turn];
		struct cpuset cpus;

		if (!pmu_cpumask(topology, pmu, &topology->present, &cpus) &&
		    !pmu_cpus(topology, pmu, &topology->present, &cpus))
			cpus = topology->present;
		boxes += cpuset_count(&cpus);
	}
	return boxes;
}

static void add_built_in_variables(const struct model_builder *b)
{
	const struct cpu_partition *levels = b->machine->topology.levels;
	const double sockets = levels[LEVEL_SOCKET].count;

	add_constant(b, "sockets", sockets);
	add_constant(b, "cores", levels[LEVEL_CORE].count / sockets);
	add_constant(b, "threads", levels[LEVEL_THREAD].count / (double)levels[LEVEL_CORE].count);
	add_constant(b, "boxes", count_boxes(b->machine, b->def) / sockets);
	for (const struct key *key = b->quantities; key->name; key++) {
		double *by_state = add_variable(b, key->name, NULL);

		for (size_t state = 0; state < b->states; state++)
			by_state[state] =
				workload_get(&b->def->model.workloads[state], key->offset);
	}
}

static int compare_variables(const void *a, const void *b)
{
	return strcasecmp(((const struct model_variable *)a)->name,
			  ((const struct model_variable *)b)->name);
}

static int add_let(const struct model_builder *b, const struct entry *entry)
{
	const char *name = subject_of(entry);

	if (!expression_is_name(name))
		return entry_error(b->err, entry,
				   "a name has letters, digits and '_', and starts with no digit");
	VEC_EACH(other, &b->def->model.variables) {
		if (!strcaseeq(other->name, name))
			continue;

		/* A later key has spelt the name in another letter case. */
		if (other->let)
			return 0;
		return entry_error(
			b->err, entry,
			"pmufs gives '%s' itself; choose another name, or set a workload's quantity with usual.NAME",
			name);
	}
	if (b->def->model.variables.n == MAX_LETS)
		return entry_error(b->err, entry, "more names than the limit of %d", MAX_LETS);
	add_variable(b, name, entry);
	return entry_check_room(entry, &b->machine->arena, b->err);
}

static int evaluate_let(struct model_builder *b, struct model_variable *variable);

static int look_up_while_building(void *context, const char *name, double *ret, struct error *err)
{
	struct model_builder *b = context;
	struct model_variable *variable = model_find_variable(&b->def->model, name);

	if (!variable)
		return model_refuse_name(&b->def->model, name, err);
	if (variable->is_in_progress)
		return error_set(err, -ELOOP, "a cycle: '%s' leads back here", name);
	if (b->depth == MAX_DEPTH)
		return error_set(err, -ELOOP, "names nest deeper than the limit of %d", MAX_DEPTH);

	const int r = evaluate_let(b, variable);

	*ret = variable->by_state[b->state];
	return r;
}

/* Works out the variable's value in b->state, after those of the variables that it uses. */
static int evaluate_let(struct model_builder *b, struct model_variable *variable)
{
	if (!variable->let || variable->known_states > b->state)
		return 0;
	variable->is_in_progress = true;
	b->depth++;

	const int r = expression_evaluate(variable->let->value, look_up_while_building, b,
					  &variable->by_state[b->state], b->err);

	b->depth--;
	variable->is_in_progress = false;
	variable->known_states++;

	/* Only the innermost line is at fault. */
	if (r < 0 && !b->err->located)
		return entry_error(b->err, variable->let, "%s", b->err->text);
	return r;
}

/* An array that grew bit by bit would take three times the memory, for each PMU. */
static void reserve_variables(const struct model_builder *b)
{
	struct model *model = &b->def->model;
	size_t room = MACHINE_VARIABLES;

	for (const struct key *key = b->quantities; key->name; key++)
		room++;
	VEC_EACH(entry, &model->keys)
		if (is_kind(entry, MODEL_LET))
			room++;
	model->variables.at = arena_alloc(&b->machine->arena, room, sizeof(*model->variables.at));
	model->variables.room = room;
}

static int build_variables(struct model_builder *b)
{
	struct model *model = &b->def->model;

	reserve_variables(b);
	add_built_in_variables(b);
	VEC_EACH(entry, &model->keys) {
		const int r = is_kind(entry, MODEL_LET) ? add_let(b, entry) : 0;

		if (r < 0)
			return r;
	}
	VEC_SORT(&model->variables, compare_variables);
	for (b->state = 0; b->state < b->states; b->state++) {
		VEC_EACH(variable, &model->variables) {
			const int r = evaluate_let(b, variable);

			if (r < 0)
				return r;
		}
	}
	return 0;
}

/* An expression is evaluated when its event opens. This trial finds its mistakes at once. */
static int check_expression(const struct model_builder *b, const struct entry *entry,
			    const struct qualified_event *event)
{
	double ignored;

	if (model_evaluate(&b->def->model, entry->value, 0, event, &ignored, b->err) < 0)
		return entry_error(b->err, entry, "%s", b->err->text);
	return 0;
}

static int add_rate(const struct model_builder *b, const struct entry *entry)
{
	struct model *model = &b->def->model;
	struct model_rate rate = { .expression = entry->value };

	if (streq(subject_of(entry), OTHER_EVENTS))
		model->other_events = entry->value;
	else if (rate_find_config(b->def, subject_of(entry), &rate.config))
		ARENA_PUSH(&b->machine->arena, &model->rates, rate);
	return check_expression(b, entry, NULL);
}

static int add_qualifier(const struct model_builder *b, const struct entry *entry)
{
	struct model *model = &b->def->model;
	const struct model_qualifier qualifier = {
		.field = catalog_find_field(&b->def->catalog, subject_of(entry)),
		.expression = entry->value,
	};

	if (model->qualifiers.n == MAX_QUALIFIERS)
		return entry_error(b->err, entry, "more qualifiers than the limit of %d",
				   MAX_QUALIFIERS);
	if (qualifier.field && qualifier.field->bits)
		ARENA_PUSH(&b->machine->arena, &model->qualifiers, qualifier);
	return check_expression(b, entry, &(struct qualified_event){ 0 });
}

static int build_model(struct model_builder *b)
{
	struct model *model = &b->def->model;
	int r = entry_check_room(&model->keys.at[0], &b->machine->arena, b->err);

	if (r < 0)
		return r;
	model->workloads = list_workloads(b->machine, &model->usual);
	r = build_variables(b);
	if (r < 0)
		return r;
	VEC_EACH(entry, &model->keys) {
		if (is_kind(entry, MODEL_RATE))
			r = add_rate(b, entry);
		else if (is_kind(entry, MODEL_QUALIFIER))
			r = add_qualifier(b, entry);
		if (r < 0)
			return r;
	}
	return 0;
}

/* The other PMUs watch the same program as the first core PMU, so they start from its workload. */
static int find_machine_usual(struct model_builder *b, struct workload *ret)
{
	*ret = default_workload;
	VEC_EACH(def, &b->machine->defs) {
		if (!(*def)->driver.takes_generic)
			continue;
		b->def = *def;

		const int r = read_usual(b, &default_workload);

		*ret = b->def->model.usual;
		return r;
	}
	return 0;
}

int models_build(struct machine *machine, const struct key *quantities, struct error *err)
{
	struct model_builder b = { .machine = machine,
				   .quantities = quantities,
				   .states = timeline_states(&machine->timeline),
				   .err = err };
	struct workload usual;
	int r = find_machine_usual(&b, &usual);

	if (r < 0)
		return r;

	const struct workload *workloads = list_workloads(machine, &usual);

	VEC_EACH(def, &machine->defs) {
		b.def = *def;
		b.def->model.timeline = &machine->timeline;
		b.def->model.usual = usual;
		b.def->model.workloads = workloads;
		if (!b.def->model.keys.n)
			continue;
		r = read_usual(&b, b.def->driver.takes_generic ? &default_workload : &usual);
		if (r < 0)
			return r;
		r = build_model(&b);
		if (r < 0)
			return r;
	}
	return 0;
}
