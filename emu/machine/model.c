#include "emu/machine/model.h"

#include "base/text.h"
#include "emu/machine/expression.h"

/* As for a "count." key. */
static const double largest_rate = 1e12;

static int compare_name_with_variable(const void *name, const void *variable)
{
	return strcasecmp(name, ((const struct model_variable *)variable)->name);
}

struct model_variable *model_find_variable(const struct model *model, const char *name)
{
	return VEC_SEARCH(&model->variables, name, compare_name_with_variable);
}

int model_refuse_name(const struct model *model, const char *name, struct error *err)
{
	struct suggestion suggestion = { .word = name };

	VEC_EACH(variable, &model->variables)
		suggestion_offer(&suggestion, variable->name);
	error_write(err, (struct where){ 0 }, "unknown name '%s'", name);
	if (!error_suggest(err, &suggestion))
		error_append(err, "; use a key of [workload], or define it with let.%s", name);
	return -ENOENT;
}

struct model_scope {
	const struct model *model;
	size_t state;
	const struct qualified_event *event;
};

static int look_up(void *context, const char *name, double *ret, struct error *err)
{
	const struct model_scope *scope = context;
	const struct model_variable *variable = model_find_variable(scope->model, name);

	if (scope->event && strcaseeq(name, "count"))
		*ret = scope->event->count;
	else if (scope->event && strcaseeq(name, "value"))
		*ret = scope->event->value;
	else if (variable)
		*ret = variable->by_state[scope->state];
	else
		return model_refuse_name(scope->model, name, err);
	return 0;
}

int model_evaluate(const struct model *model, const char *expression, size_t state,
		   const struct qualified_event *event, double *ret, struct error *err)
{
	struct model_scope scope = { .model = model, .state = state, .event = event };
	double value;
	const int r = expression_evaluate(expression, look_up, &scope, &value, err);

	if (r < 0)
		return r;

	/* A count never runs backwards. */
	*ret = MAX(0, MIN(value, largest_rate));
	return 0;
}
