# shellcheck shell=bash
# Bash completion for gprofctl. Verbs, flags, keys and values all come from the program's help.

_gprofctl_switches() {
    "$1" run --help | sed -n "/^Switches for $2/,/^\$/s/^ [ *]\([a-z_]\+\) .*/\1/p"
    echo all none
}

# The values that an option's help lists: after its colon if it has one, and before any bracket.
_gprofctl_values() {
    ARGP_HELP_FMT=rmargin=400 "$1" "$2" --help 2>/dev/null |
        sed -n "/ $3=/{s/.* $3=[A-Z]* *//; s/ (.*//; s/.*: //; s/,\| or / /g; p}"
}

_gprofctl() {
    local program=$1 word=$2 previous=$3 verb=${COMP_WORDS[1]} choices='' prefix='' i
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    for ((i = 2; i < COMP_CWORD; i++)); do
        if [ "${COMP_WORDS[i]}" = -- ]; then
            if ((i + 1 == COMP_CWORD)); then
                mapfile -t COMPREPLY < <(compgen -c -- "$word")
            fi
            return
        fi
    done

    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
    elif [[ $previous == --profiling || $previous == --dump ]]; then
        choices=$(_gprofctl_switches "$program" "$previous")
        prefix=${word%"${word##*,}"}
    elif [[ $previous =~ ^--(format|show|fail-on|time)$ ]]; then
        choices=$(_gprofctl_values "$program" "$verb" "$previous")
        prefix=${word%"${word##*,}"}
    elif [ "$previous" = --set ]; then
        choices=$("$program" run --help-keys | sed -n 's/^  \([a-z_.]\+=\).*/\1/p')
        compopt -o nospace 2>/dev/null
    elif [[ $word == -* ]]; then
        choices=$("$program" "$verb" --help 2>/dev/null |
            sed -n 's/^  \(-.,\|   \) \(--[a-z-]\+\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "${word#"$prefix"}")
}

complete -o default -F _gprofctl gprofctl
