# Completion, and the agreement of --help with the manual.
load helpers

commands() {
	pmufs --help | awk '/^  [a-z]/ { print $1 }'
}

# Prints what Tab offers at the end of the line, whose words are those that readline would make.
complete_line() {
	bash -c '
		source /usr/share/bash-completion/bash_completion
		source "$PMUFS_SOURCE/share/completion/pmufs.bash"
		COMP_LINE=$1 COMP_POINT=${#1}
		read -ra COMP_WORDS <<<"${1//=/ = }"
		[[ $1 != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_pmufs pmufs "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" 2>/dev/null
		printf "%s\n" "${COMPREPLY[@]}" | sort -u' - "$1"
}

@test "the help starts with run, has every command, and fits a terminal" {
	assert_equal "$(commands | head -n 1)" run
	assert_equal "$(commands | sort)" \
		"$(sed -n 's/^extern const struct command \(.*\)_command;/\1/p' "$PMUFS_SOURCE/cli/command.h" | sort)"
	assert [ "$(pmufs --help | wc -L)" -le 80 ]
}

@test "each command's help has an example of that command" {
	local command
	for command in $(commands); do
		run -0 pmufs "$command" --help
		assert_line --index 0 --regexp "^usage: pmufs $command"
		assert_regex "${output#*Example:}" "pmufs $command"
	done
	assert [ "$(commands | wc -l)" -ge 4 ]
}

@test "the manual has each command, and each of its options" {
	local command option section
	for command in $(commands); do
		section=$(awk -v name="$command" '/^#/ { here = $2 == name || $2 == "COMMON" } here' \
			"$PMUFS_SOURCE/docs/commands.md")
		[[ $section == *"### $command"* ]] || fail "pmufs(1) lacks $command"
		for option in $(pmufs "$command" --help | grep -oP '^  (-.,|   ) \K--[a-z-]+'); do
			grep -qP "^- (\`-.\`, )?\`${option}[ \`]" <<<"$section" || fail "pmufs(1) lacks $command $option"
		done
	done
}

@test "the manual's examples run" {
	local line lines
	mapfile -t lines < <(sed -n '/^## EXAMPLES/,${/^pmufs /p}' "$PMUFS_SOURCE/docs/commands.md")
	assert [ ${#lines[@]} -ge 3 ]
	for line in "${lines[@]}"; do
		run -0 sh -c "$line"
	done
}

@test "Tab offers commands and options" {
	run complete_line 'pmufs e'
	assert_output $'encode\nexport'
	run complete_line 'pmufs export --'
	assert_output $'--events\n--help\n--kernel\n--no-links\n--pmus-only\n--root\n--set\n--with'
}

@test "Tab offers profiles by name and as files, wherever the options stand" {
	touch skylark.ini skylark.txt
	run complete_line 'pmufs export --set cpu:counters=2 --root sky'
	assert_output $'skylake-sp\nskylark.ini'
	run complete_line 'pmufs encode zen4 --with quirks/conf'
	assert_output quirks/config3
	run complete_line 'pmufs encode zen4 --with=quirks/conf'
	assert_output quirks/config3
	run complete_line 'pmufs check zen4 z15 sapp'
	assert_output sapphire-rapids
}

@test "Tab offers only directories for DIR" {
	mkdir skyline
	touch skylark.ini
	run complete_line 'pmufs export zen4 sky'
	assert_output skyline
}

@test "Tab takes a profile's name as text" {
	mkdir mine
	# shellcheck disable=SC2016
	local name='odd$(date)'
	echo '[machine]' >"mine/$name.ini"
	PMUFS_PATH=mine run complete_line 'pmufs export odd'
	assert_output "$name"
}

@test "a manual page has every name that its source has" {
	local source page
	names() { grep -oE '\w+_\w+' | sort -u; }
	for source in commands:pmufs.1 profile-format:pmufs-profile.5; do
		page=$(MANWIDTH=2000 man --no-hyphenation -l "$PMUFS_BUILD/man/${source#*:}" | names)
		assert_equal "$(names <"$PMUFS_SOURCE/docs/${source%:*}.md" | comm -23 - <(echo "$page"))" ''
	done
}
