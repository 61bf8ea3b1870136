# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reads /etc/mdram/NAME.conf. The syntax is that of EnvironmentFile= in systemd.exec(5), which
# silently misreads much that people write. So this adds trailing comments, `export` and a byte
# order mark, and it reports each line that it cannot use. Nothing is expanded or run.
#
# The caller sets LC_ALL=C, so that patterns match bytes.

SETTINGS=(MOUNT SIZE FS MOUNT_OPTIONS CREATE_OPTIONS IMAGE SAVE)
MAX_SETTINGS_BYTES=65536

# These two report on $line of $file.
remark() {
	echo "$file${line:+:$line}: $*" >&2
}

refuse() {
	remark "$@"
	refused=1
}

# take PATTERN: if $rest begins with a match, moves past it. The groups are in BASH_REMATCH.
take() {
	[[ $rest =~ ^$1 ]] || return
	local breaks=${BASH_REMATCH[0]//[^$'\n']/}

	rest=${rest:${#BASH_REMATCH[0]}}
	next_line=$((next_line + ${#breaks}))
}

# unescape TEXT PATTERN: sets $text. A backslash joins lines, and protects what PATTERN matches.
unescape() {
	local left=$1

	text=
	while [[ $left == *\\* ]]; do
		text+=${left%%\\*}
		left=${left#*\\}
		# shellcheck disable=SC2254 # a pattern
		case ${left:0:1} in
		$'\n' | '') ;;
		$2) text+=${left:0:1} ;;
		*) text+=\\${left:0:1} ;;
		esac
		left=${left:1}
	done
	text+=$left
}

# Adds to $value the quoted strings that $rest begins with. A quote further on is plain text.
take_quoted() {
	local single="'([^']*)('|\$)" double='"(([^"\\]|\\.)*)("|\\?$)' text

	while take "[[:blank:]]*($single|$double)"; do
		[[ ${BASH_REMATCH[3]}${BASH_REMATCH[6]} == [\'\"] || ${BASH_REMATCH[0]} != *$'\n'* ]] ||
			refuse "the quote is not closed"
		unescape "${BASH_REMATCH[4]}" '["\\`$]'
		value+=${BASH_REMATCH[2]}$text quoted=1
	done
}

# Sets $value, $quoted, and $verbatim: the value with its trailing comment, as systemd reads it.
take_value() {
	local to_line_end=$'(([^\\\\\n]|\\\\.)*)\\\\?' text bare
	local to_last_word='^([[:blank:]]*([^\\[:blank:]]|\\.))*'
	local to_comment='^([^\\[:blank:]]|\\.|[[:blank:]]+([^\\#;[:blank:]]|\\.))*'

	value='' quoted=''
	take_quoted
	take "[[:blank:]]*$to_line_end"
	bare=${BASH_REMATCH[1]}

	[[ $bare =~ $to_last_word ]]
	unescape "${BASH_REMATCH[0]}" '?'
	verbatim=$value$text

	[[ $bare != [\#\;]* ]] || to_comment=^
	[[ $bare =~ $to_comment ]]
	[[ ${bare:${#BASH_REMATCH[0]}} != *$'\n'* ]] ||
		refuse "the comment ends in a backslash, which hides the next line; remove the backslash"
	unescape "${BASH_REMATCH[0]}" '?'
	value+=$text
}

is_setting() {
	[[ $1 =~ ^[A-Z_]+$ && " ${SETTINGS[*]} " == *" $1 "* ]]
}

# resembles WORD SETTING: they differ only in case, and by one letter in each.
resembles() {
	local word=${1^^} i j

	((${#2} > 2 && ${#word} <= ${#2} + 1)) || { [[ $word == "$2" ]]; return; }
	for ((i = 0; i <= ${#word}; i++)); do
		for ((j = 0; j <= ${#2}; j++)); do
			[[ ${word:0:i}${word:i+1} != "${2:0:j}${2:j+1}" ]] || return 0
		done
	done
	return 1
}

take_assignment() {
	local key=$1 exported='' value verbatim quoted

	[[ ! $key =~ ^export[[:blank:]]+(.*) ]] || key=${BASH_REMATCH[1]} exported=1
	take_value
	if ! is_setting "$key"; then
		strays[line]=$key
		[[ ! $key =~ ^[A-Za-z_][A-Za-z0-9_]*$ || $key == PATH ]] || environment+=("$key=$verbatim")
		return 0
	fi
	if [[ ${lines[$key]-} && ${!key} != "$value" ]]; then
		# systemd skips an exported line and a shell does not, so either value may be meant.
		if [[ $exported ]]; then
			refuse "$key is also set on line ${lines[$key]}; remove one of the two"
			return
		fi
		remark "this value of $key replaces the one on line ${lines[$key]}"
	fi
	if [[ ! $quoted && $value == *$'\xc2\xa0'* ]]; then
		remark "$key holds a no-break space, which does not count as a blank"
	fi
	printf -v "$key" %s "$value"
	lines[$key]=$line verbatims[$key]=$verbatim quotes[$key]=$quoted
}

take_lines() {
	local next_line=1 continued=$'^[#;]([^\\\\]|\\\\.)*\\\\$' following=$'^\n[ \t]*([A-Z_]+)[ \t]*='

	while take $'[ \t\n]*' && [[ $rest ]]; do
		line=$next_line
		if take $'[#;][^\n]*'; then
			# Versions of systemd differ on whether such a comment goes on.
			if [[ ${BASH_REMATCH[0]} =~ $continued && $rest =~ $following ]] &&
				is_setting "${BASH_REMATCH[1]}"; then
				refuse "the comment ends in a backslash, which may hide the next line; remove the backslash"
			fi
		elif take $'(([ \t]*[^= \t\n])*)[ \t]*='; then
			take_assignment "${BASH_REMATCH[1]}"
		else
			take $'[^\n]*'
			strays[line]=${BASH_REMATCH[0]}
		fi
	done
}

# A line that sets nothing is refused if it looks meant for a setting that is missing.
check_strays() {
	local key word

	for line in "${!strays[@]}"; do
		word=${strays[line]}
		word=${word//[^[:print:][:blank:]]/}
		word=${word#export } && word=${word#set }
		word=${word%%[[:blank:]:]*}
		for key in "${SETTINGS[@]}"; do
			if [[ ! ${lines[$key]-} ]] && resembles "$word" "$key"; then
				refuse "'${strays[line]}' is not a setting; write $key=VALUE, or put # before the line"
				continue 2
			fi
		done
		remark "'${strays[line]}' is not a setting; the settings are ${SETTINGS[*]}"
	done
}

# A name that holds what looks like a comment keeps its meaning if it exists.
keep_existing_name() {
	local key=$1 value=${!1} verbatim=${verbatims[$1]-${!1}} comment

	comment=${verbatim#"$value"}
	[[ $comment && -e /$value${comment%%/*} ]] || return 0
	if [[ $key == IMAGE && -f /$value ]]; then
		refuse "both '$value' and '$verbatim' exist; put the right one in quotes, with no comment"
	else
		remark "'$verbatim' is taken as one name, since it exists; put it in quotes"
	fi
	printf -v "$key" %s "$verbatim"
}

# check_path SETTING: also makes it absolute.
check_path() {
	local key=$1 line=${lines[$1]-} path

	keep_existing_name "$key"
	path=${!key}
	if [[ $path == *$'\n'* ]]; then
		refuse "$key holds a line break; check its quotes"
	elif [[ $path == [~\$%]* && ! -e /${path%%/*} ]]; then
		refuse "$key is '$path', but nothing is expanded here; write the full path"
	elif [[ $path == [^/]* ]]; then
		if [[ $key == IMAGE && ! -e /$path && -e ${file%/*}/$path ]]; then
			refuse "IMAGE is '$path', which means /$path; write the full path"
		else
			remark "$key is '$path', which means /$path"
		fi
		printf -v "$key" /%s "$path"
	elif [[ $path == *\$* && ! ${quotes[$key]-} ]]; then
		remark "$key is '$path'; a \$ is part of the name, since nothing is expanded here"
	fi
}

# Starting empty because of text after the name, as in IMAGE=/a.img; would look like lost data.
check_image_ending() {
	local line=${lines[IMAGE]-} base=${IMAGE##*/} shorter

	shorter=${IMAGE%/*}/${base%%[^[:alnum:]._+@=-]*}
	if [[ ! ${quotes[IMAGE]-} && ! -e $IMAGE && -f $shorter ]]; then
		refuse "'$IMAGE' does not exist, but '$shorter' does; put the right one in quotes"
	fi
}

check_values() {
	line=
	[[ $MOUNT ]] || refuse "MOUNT is not set"
	check_path MOUNT
	check_path IMAGE
	check_image_ending
	line=${lines[SAVE]-}
	case ${SAVE,,} in
	yes | y | true | on | 1) SAVE=yes ;;
	no | n | false | off | 0 | '') SAVE=no ;;
	*) refuse "SAVE is '$SAVE'; it must be yes or no" ;;
	esac
	[[ $SAVE != yes || $IMAGE ]] || refuse "SAVE=yes needs IMAGE"
	: "${FS:=ext4}" "${MOUNT_OPTIONS:=defaults}"
}

# Sets $rest to the file's text, with plain line ends.
load_text() {
	if [[ ! -f $file || ! -r $file ]]; then
		# A drop-in may give the unit all of its settings.
		[[ $MOUNT ]] || { refuse "no such file, or not readable"; return 1; }
	elif IFS= read -rd '' -n "$MAX_SETTINGS_BYTES" rest <"$file"; then
		refuse "not a settings file: it is over 64 KiB or holds a NUL byte; save it as UTF-8 text"
		return 1
	fi
	rest=${rest#$'\xef\xbb\xbf'}
	rest=${rest//$'\r\n'/$'\n'}
	rest=${rest//$'\r'/$'\n'}
}

# read_settings FILE
#
# Sets each of SETTINGS; the environment gives the defaults. Other variables of the file go into the
# array $environment. Fails if a line was refused, and has then still read all that it could.
read_settings() {
	local file=$1 rest='' line='' refused='' strays=() key
	local -A lines=() verbatims=() quotes=()

	environment=()
	for key in "${SETTINGS[@]}"; do
		printf -v "$key" %s "${!key-}"
	done
	load_text || return
	take_lines
	check_strays
	check_values
	[[ ! $refused ]]
}
