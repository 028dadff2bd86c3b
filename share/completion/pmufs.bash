# bash completion for pmufs. Commands, options and operands come from the program's own help.

# Offers the lines of standard input. "compgen -W" would expand what a file's name holds.
_pmufs_offer() {
	local line
	while IFS= read -r line; do
		[[ $line != "$1"* ]] || COMPREPLY+=("$line")
	done
}

_pmufs_offer_commands() {
	_pmufs_offer "$2" < <("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p')
}

# _pmufs_offer_value PROGRAM PLACEHOLDER TYPED
_pmufs_offer_value() {
	case $2 in
	*PROFILE*)
		_pmufs_offer "$3" < <("$1" list 2>/dev/null | sed 's/  .*//')
		_pmufs_offer "$3" < <(compgen -f -X '!*.ini' -- "$3")
		[ -z "$3" ] || [ ${#COMPREPLY[@]} != 0 ] || _filedir ini
		;;
	VERSION) _pmufs_offer "$3" <<<$'6.1\n6.12\n7.3' ;;
	*DIR*) _filedir -d ;;
	*FILE* | *SOURCE*) _filedir ;;
	esac
	compopt -o filenames 2>/dev/null
	# Of a name with a slash, readline would list only the end.
	[[ ${COMPREPLY[*]} != *quirks/* ]] || compopt +o filenames 2>/dev/null
}

# Prints the placeholder of an option's value, if it takes one.
_pmufs_placeholder() {
	[[ $2 =~ ^--?[a-zA-Z0-9-]+$ ]] || return 0
	sed -n "/^Options:/,/^\$/s/^.*  $2\(, --[a-z-]*\)\? \([^ ]\+\) .*/\2/p
		/^Options:/,/^\$/s/^  -., $2 \([^ ]\+\) .*/\1/p" <<<"$1"
}

_pmufs() {
	local cur prev words cword split help usage placeholder i operands=0
	_init_completion -s || return

	if [ "$cword" = 1 ] || [ "${words[1]}" = help ]; then
		_pmufs_offer_commands "$1" "$cur"
		[[ $cur != -* ]] || _pmufs_offer "$cur" <<<$'--help\n--version'
		return 0
	fi
	help=$("$1" "${words[1]}" --help 2>/dev/null) || return 0
	for ((i = 2; i < cword; i++)); do
		if [ "${words[i]}" = -- ]; then
			# COMP_WORDS is split at "=" and ":" too.
			while [ "${COMP_WORDS[i]}" != -- ]; do i=$((i + 1)); done
			_command_offset $((i + 1))
			return 0
		elif [ -n "$(_pmufs_placeholder "$help" "${words[i]}")" ]; then
			i=$((i + 1))
		elif [[ ${words[i]} != -?* ]]; then
			operands=$((operands + 1))
		fi
	done

	placeholder=$(_pmufs_placeholder "$help" "$prev")
	if [ -z "$placeholder" ] && ! "$split"; then
		if [[ $cur == -* ]]; then
			_pmufs_offer "$cur" < <(sed -n '/^Options:/,/^$/s/^  .... *\(--[a-z0-9-]*\).*/\1/p' <<<"$help")
			return 0
		fi
		# The usage line, less its options: "usage: pmufs export PROFILE DIR".
		read -ra usage < <(sed -n '1{s/\[-[^]]*\]\(\.\.\.\)\?//g; s/\[OPTION\]\.*//; s/ \(| \)\?\[\?--.*//; p}' <<<"$help")
		placeholder=${usage[operands + 3]-}
		[ -n "$placeholder" ] || [[ ${usage[-1]} != *...* ]] || placeholder=${usage[-1]}
	fi
	_pmufs_offer_value "$1" "$placeholder" "$cur"
	return 0
}

complete -F _pmufs pmufs
