# Bash completion for tessera and tessera-gui. It reads the program's --help, so it lists nothing itself.

# Prints the words that may follow an option, given its entry in the help.
_tessera_values() {
    if [[ $1 =~ :\{([^}]*)\} ]]; then
        echo "${BASH_REMATCH[1]//,/ }"
    elif [[ $1 =~ ^\ *[^\ ]+\ (NAME|CHAR|MARK)\ +(.*) ]]; then # a list in prose, as in "cpu, cuda[:N] or reference"
        sed -E 's/ \([^)]*\)|\[[^]]*\]//g; s/.*: //; s/,? or |, /\n/g' <<<"${BASH_REMATCH[2]}" | grep -x '[a-z0-9-]*'
    fi
}

_tessera() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 help entry words
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return
    if [[ $help == *Subcommands:* ]] && ((COMP_CWORD > 1)); then
        help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
    fi
    if [[ $previous == = ]]; then # Bash splits --option=value
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    # The entry of the option before the cursor, with the lines that continue it.
    entry=$(awk -v option="$previous" '
        !/^   / { found = /^  -/ && index("," $1 ",", "," option ",") }
        found' <<<"$help")
    if [[ $entry =~ ^\ +[^\ ]+\ [^\ ] ]]; then # it takes a value
        words=$(_tessera_values "$entry")
    elif [[ $word == -* ]]; then
        words=$(awk '/^  -/ { gsub(",", " ", $1); print $1 }' <<<"$help")
    elif [[ $help == *Subcommands:* ]]; then
        words=$(awk '/^  [a-z]/ { print $1 }' <<<"$help")
    else
        words=$(_tessera_values "$(grep '^  [A-Z]* :{' <<<"$help")")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# File names are offered where there is nothing else.
complete -o default -F _tessera tessera tessera-gui
