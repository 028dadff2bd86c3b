#include "capture/capture.h"

#include <sys/stat.h>

#include "base/io.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cli/print.h"

static bool is_same_file(const char *a, const char *b)
{
	struct stat x;
	struct stat y;

	return stat(a, &x) == 0 && stat(b, &y) == 0 && S_ISREG(x.st_mode) && x.st_dev == y.st_dev &&
	       x.st_ino == y.st_ino;
}

static int make_profile(const struct arguments *arguments, struct buf *out, struct error *err)
{
	const char *base_name = option_value(arguments, "base");
	AUTO_MACHINE struct machine *base = NULL;
	AUTO_DUMP struct dump *dump = dump_new();
	int r;

	if (base_name) {
		r = load_profile(arguments, base_name, &base, NULL, err);
		if (r < 0)
			return r;
	}
	r = capture_read(dump, &arguments->operands, option_values(arguments, "root"), err);
	if (r < 0)
		return r;
	r = capture_write(dump, base, bundled_profiles(), out, err);
	if (r < 0)
		return r;
	VEC_EACH(note, dump_line_notes(dump))
		notice("%s", *note);
	VEC_EACH(note, dump_notes(dump))
		notice("%s", *note);
	return 0;
}

static int run_capture(struct arguments *arguments)
{
	const char *output = option_value(arguments, "output");
	const bool wants_script = option_given(arguments, "script");
	AUTO_BUF struct buf text = { 0 };
	struct error err;

	if (wants_script && (arguments->operands.n || option_given(arguments, "base") ||
			     option_given(arguments, "root")))
		return fail_usage(arguments->command, "--script takes no source, --base or --root");
	VEC_EACH(source, &arguments->operands)
		if (output && is_same_file(output, *source))
			return fail_usage(arguments->command,
					  "%s is a source; write the profile to another file",
					  output);
	if (wants_script)
		capture_print_script(&text);
	else if (make_profile(arguments, &text, &err) < 0)
		return fail(&err);
	if (!output || streq(output, "-"))
		print("%s", text.data);
	else if (io_replace_file(output, text.data, text.size, &err) < 0)
		return fail(&err);
	return 0;
}

const struct command capture_command = {
	.name = "capture",
	.usage = "[SOURCE...] [-o FILE] [--base PROFILE] [--root PATH] | --script",
	.summary = "Write a profile of this host, or of what a bug report shows",
	.example = "pmufs capture sosreport.tar.xz -o it.ini && pmufs run it.ini -- perf list",
	.options =
		(const struct command_option[]){
			{ "output", 'o', "FILE", "Write to FILE, not to standard output" },
			{ "base", 0, "PROFILE", "Fill what the sources lack from PROFILE" },
			{ "root", 0, "PATH",
			  "Take this tree of a source that holds several; repeats" },
			{ "script", 0, NULL,
			  "Print shell commands with which a reporter makes a dump" },
			{ 0 } },
	.max_operands = -1,
	.run = run_capture,
};
