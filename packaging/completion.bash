# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for mdramctl and mdbench. Options, commands and keys come from --help, so they
# cannot fall behind the programs.

_mdram_options() {
	"$@" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
}

# The first words of the help's lists of commands and workloads.
_mdram_commands() {
	"$1" --help 2>/dev/null | sed -nE '/^(Commands|Workloads)/,/^$/s/^  ([a-z][a-z0-9-]*).*/\1/p'
}

# The keys of `mdramctl set`, each with its =.
_mdram_keys() {
	"$1" set --help 2>/dev/null | sed -n '/^Keys of set:/,/^$/{s/.*://;p}' |
		grep -oE '[a-z][a-z0-9-]*' | sed 's/$/=/'
}

# _mdram_offer WORD: reads candidates, one a line. Unlike `compgen -W`, it expands nothing, since a
# label can hold any text.
_mdram_offer() {
	local candidate

	while IFS= read -r candidate; do
		if [[ $candidate && $candidate == "$1"* ]]; then
			printf -v candidate %q "$candidate"
			COMPREPLY+=("$candidate")
		fi
	done
}

# _mdram_choices PROGRAM OPTION [COMMAND]: the values that the help shows as A|B|C.
_mdram_choices() {
	"$1" "${@:3}" --help 2>/dev/null | awk -v option="$2" '
		/^ +-/ && ($1 == option || $1 == option "," || $2 == option) {
			choices = $1 ~ /,$/ ? $3 : $2
			if (gsub(/\|/, "\n", choices) && choices !~ /[A-Z]/) print choices
		}' | sort -u
}

# _mdram_values PROGRAM NAME [COMMAND]: those of an option or a setting. Nothing means a file name.
_mdram_values() {
	case $2 in
	--fs) compgen -c mkfs. | cut -d. -f2- ;;
	-*) _mdram_choices "$@" ;;
	locking) printf '%s\n' queue global ;;
	readonly) printf '%s\n' 0 1 ;;
	cache) printf '%s\n' none writeback ;;
	keep | stall) printf '%s\n' yes no ;;
	esac
}

_mdram_devices() {
	"$1" list --noheadings --output PATH 2>/dev/null
	cat /sys/block/mdram*/mdram/label 2>/dev/null
}

_mdram_complete() {
	local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} scope=()

	COMPREPLY=()
	# Bash makes a word of the = in --option=value.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $COMP_CWORD == 1 || $command == -* ]] || scope=("$command")

	if [[ $word == -* ]]; then
		_mdram_offer "$word" < <(_mdram_options "$program" "${scope[@]}")
	elif ((COMP_CWORD == 1)); then
		_mdram_offer "$word" < <(_mdram_commands "$program")
	elif [[ $(_mdram_values "$program" "$previous" "${scope[@]}") ]]; then
		_mdram_offer "$word" < <(_mdram_values "$program" "$previous" "${scope[@]}")
	elif [[ $program != *mdramctl || $command =~ ^(create|crashtest|run)$ ]]; then
		return
	elif [[ $command == fault && $COMP_CWORD == 3 ]]; then
		_mdram_offer "$word" < <(printf '%s\n' read write flush corrupt clear)
	elif [[ $command == set && $COMP_CWORD -gt 2 ]]; then
		compopt -o nospace 2>/dev/null
		_mdram_offer "$word" < <(_mdram_keys "$program")
	elif [[ $command != save || $COMP_CWORD == 2 ]]; then
		_mdram_offer "$word" < <(_mdram_devices "$program")
	fi
}

complete -o default -F _mdram_complete mdramctl mdbench
