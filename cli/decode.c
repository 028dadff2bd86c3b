#include "emu/event/decode.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"

/* A number, which may have its label from a line of "encode": 0x3c or config=0x3c. */
static bool parse_operand(const char *operand, const char *label, uint64_t *ret)
{
	const char *labelled = startswith(operand, label);

	if (labelled && *labelled == '=')
		return parse_u64(labelled + 1, ret);
	return parse_u64(operand, ret);
}

static int read_attr(const struct strings *operands, const struct machine *machine, uint32_t *type,
		     struct config *config, struct error *err)
{
	const struct pmu *pmu = machine_find_pmu(machine, operands->at[1]);
	uint64_t number = pmu ? pmu->type : 0;

	if (!pmu && (!parse_operand(operands->at[1], "type", &number) || number > UINT32_MAX))
		return error_set(err, -EINVAL, "'%.80s' is neither a type number nor a PMU's name",
				 operands->at[1]);
	*type = (uint32_t)number;
	for (size_t word = 0; word + 2 < operands->n; word++)
		if (!parse_operand(operands->at[word + 2], config_names[word],
				   &config->words[word]))
			return error_set(err, -EINVAL, "%s: '%.80s' is no number; hex needs its 0x",
					 config_names[word], operands->at[word + 2]);
	return 0;
}

static int run_decode(struct arguments *arguments)
{
	AUTO_MACHINE struct machine *machine = NULL;
	AUTO_DECODED struct decoded decoded = { 0 };
	AUTO_JSON struct json_object *object = json_object_new_object();
	struct config config = { 0 };
	struct error err;
	uint32_t type = 0;

	if (load_profile_to_encode(arguments, arguments->operands.at[0], &machine, &err) < 0 ||
	    read_attr(&arguments->operands, machine, &type, &config, &err) < 0 ||
	    decode(&machine->sources, type, &config, &decoded, &err) < 0)
		return fail(&err);
	if (!option_given(arguments, "json")) {
		if (decoded.name.size && decoded.pmu)
			print("%s %s\n", decoded.text.data, decoded.name.data);
		else
			print("%s\n", decoded.text.data);
		return 0;
	}
	json_set_text(object, "pmu", decoded.pmu ? decoded.pmu->name : NULL);
	json_set_text(object, "event", buf_text(&decoded.text));
	json_set_text(object, "name", decoded.name.size ? decoded.name.data : NULL);
	print_json(object);
	return 0;
}

const struct command decode_command = {
	.name = "decode",
	.usage = "PROFILE TYPE CONFIG [CONFIG1 ... CONFIG4] [--json]",
	.summary = "Turn an attr into an event string, and name the event",
	.example = "pmufs decode skylake-sp 4 0x1cd 3",
	.options = (const struct command_option[]){ OPTION_JSON, { 0 } },
	.min_operands = 3,
	.max_operands = 2 + CONFIG_WORDS,
	.takes_profile = true,
	.run = run_decode,
};
