function __gamut_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] complete $words[2..] "$current" 2>/dev/null | string match -r '.+'
end
complete -c gamut -n '__gamut_candidates >/dev/null' -f -a '(__gamut_candidates)'
