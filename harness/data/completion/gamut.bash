# shellcheck shell=bash
_gamut() {
  local word words=()
  # bash takes the = of --level=smoke for a word.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  words+=("${COMP_WORDS[COMP_CWORD]#=}")
  mapfile -t COMPREPLY < <("${COMP_WORDS[0]/#\~/$HOME}" complete "${words[@]}" 2>/dev/null)
}
complete -o default -F _gamut gamut
