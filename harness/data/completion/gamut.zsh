#compdef gamut
_gamut() {
  local -a found
  found=(${(f)"$(${~words[1]} complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _gamut ]]; then _gamut "$@"; else compdef _gamut gamut; fi
