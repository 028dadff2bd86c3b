#include "emu/machine/expression.h"

#include <ctype.h>

#include "base/limits.h"
#include "base/text.h"

#define NAME_BYTES LETTERS DIGITS "_"

enum {
	MAX_TOKEN_LENGTH = 63
};

/* No product of two values may reach infinity, which would turn a count into NaN. */
static const double largest_value = 1e100;

struct evaluation {
	const char *at;
	look_up_fn look_up;
	void *context;
	int depth;
	struct error *err;
};

static int read_sum(struct evaluation *e, double *ret);

/* Moves past the next byte that is no space, if it is @wanted. */
static bool take(struct evaluation *e, char wanted)
{
	while (text_is_space(*e->at))
		e->at++;
	if (*e->at != wanted)
		return false;
	e->at++;
	return true;
}

/* As strspn() with NAME_BYTES, which builds a table at each call for so large a set. */
static size_t name_length(const char *text)
{
	size_t length = 0;

	while ((isascii(text[length]) && isalnum((unsigned char)text[length])) ||
	       text[length] == '_')
		length++;
	return length;
}

static int refuse(const struct evaluation *e, const char *expected)
{
	if (!*e->at)
		return error_set(e->err, -EINVAL, "expected %s at the end", expected);
	return error_set(e->err, -EINVAL, "expected %s at '%.20s'", expected, e->at);
}

static int take_token(struct evaluation *e, size_t length, char token[MAX_TOKEN_LENGTH + 1])
{
	if (length > MAX_TOKEN_LENGTH)
		return refuse(e, "a shorter name or number");
	memcpy(token, e->at, length);
	token[length] = '\0';
	e->at += length;
	return 0;
}

static int read_number(struct evaluation *e, double *ret)
{
	char token[MAX_TOKEN_LENGTH + 1];
	size_t length = strspn(e->at, NAME_BYTES ".");

	/* The sign in "1e-6" is no operator. */
	if (tolower((unsigned char)e->at[length - 1]) == 'e' && e->at[length] &&
	    strchr("+-", e->at[length]))
		length += 1 + strspn(e->at + length + 1, DIGITS);

	const int r = take_token(e, length, token);

	if (r < 0)
		return r;
	if (!parse_double(token, ret) || *ret > largest_value)
		return error_set(e->err, -EINVAL, "'%s' is no number; write one such as 2.5 or 4%%",
				 token);
	if (take(e, '%'))
		*ret /= 100;
	return 0;
}

/* Reads what follows "min(" or "max(". */
static int read_call(struct evaluation *e, const char *function, double *ret)
{
	const bool is_min = strcaseeq(function, "min");

	if (!is_min && !strcaseeq(function, "max"))
		return error_set(e->err, -EINVAL, "unknown function '%s'; write min or max",
				 function);

	int r = read_sum(e, ret);

	if (r < 0)
		return r;
	while (take(e, ',')) {
		double other;

		r = read_sum(e, &other);
		if (r < 0)
			return r;
		*ret = is_min ? MIN(*ret, other) : MAX(*ret, other);
	}
	if (!take(e, ')'))
		return refuse(e, "',' or ')'");
	return 0;
}

static int read_operand(struct evaluation *e, double *ret)
{
	char name[MAX_TOKEN_LENGTH + 1];
	int r;

	if (take(e, '(')) {
		r = read_sum(e, ret);
		if (r == 0 && !take(e, ')'))
			return refuse(e, "')'");
		return r;
	}
	if (isdigit((unsigned char)*e->at) || *e->at == '.')
		return read_number(e, ret);

	const size_t length = name_length(e->at);

	if (length == 0)
		return refuse(e, "a number, a name or '('");
	r = take_token(e, length, name);
	if (r < 0)
		return r;
	if (take(e, '('))
		return read_call(e, name, ret);
	return e->look_up(e->context, name, ret, e->err);
}

static double bounded(double value)
{
	return MAX(-largest_value, MIN(value, largest_value));
}

static int read_product(struct evaluation *e, double *ret)
{
	int r = read_operand(e, ret);

	if (r < 0)
		return r;
	for (;;) {
		const bool multiplies = take(e, '*');
		double operand;

		if (!multiplies && !take(e, '/'))
			return 0;
		r = read_operand(e, &operand);
		if (r < 0)
			return r;
		if (multiplies)
			*ret = bounded(*ret * operand);
		else if (operand != 0)
			*ret = bounded(*ret / operand);
		else
			*ret = 0;
	}
}

static int read_sum(struct evaluation *e, double *ret)
{
	bool subtracts = take(e, '-');

	if (e->depth == MAX_DEPTH)
		return error_set(e->err, -EINVAL, "brackets nest deeper than the limit of %d",
				 MAX_DEPTH);
	e->depth++;
	*ret = 0;
	do {
		double term;
		const int r = read_product(e, &term);

		if (r < 0)
			return r;
		*ret += subtracts ? -term : term;
		subtracts = take(e, '-');
	} while (subtracts || take(e, '+'));
	e->depth--;
	return 0;
}

int expression_evaluate(const char *text, look_up_fn look_up, void *context, double *ret,
			struct error *err)
{
	struct evaluation e = { .at = text, .look_up = look_up, .context = context, .err = err };

	if (strlen(text) > MAX_EXPRESSION_LENGTH)
		return error_set(err, -E2BIG, "longer than the limit of %d bytes; name its parts",
				 MAX_EXPRESSION_LENGTH);

	const int r = read_sum(&e, ret);

	if (r < 0)
		return r;
	if (*e.at == ',')
		return error_set(err, -EINVAL, "a stray comma; a number has a point, as in 2.5");
	if (*e.at)
		return refuse(&e, "one of + - * /");
	return 0;
}

bool expression_is_name(const char *text)
{
	const size_t length = name_length(text);

	return length > 0 && length <= MAX_TOKEN_LENGTH && !text[length] && !strspn(text, DIGITS);
}
