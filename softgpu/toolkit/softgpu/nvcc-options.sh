# shellcheck shell=bash disable=SC2034
# Reads nvcc's options into these variables, for bin/nvcc.
goal=program
output=
output_folder=.
language=
host_compiler=${NVCC_CCBIN:-c++}
is_verbose=false
is_dry_run=false
sources=()
standard=()
compile_flags=() # These are for every source file.
link_flags=()
link_inputs=()
library_folders=()
# These are for CUDA source alone. nvcc accepts narrowing conversions, and GCC's options for warnings.
cuda_flags=(-D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=4 -D__CUDACC_VER_BUILD__=0
  -Wno-c++11-narrowing -Wno-unknown-warning-option)

# Build systems look for the words of NVIDIA's first and last lines.
print_version() {
  echo "Gamut's toolkit for softgpu, in the place of nvcc: NVIDIA (R) Cuda compiler driver"
  echo "Cuda compilation tools, release 12.4, V12.4.0"
}

# Prints the short name of an option that takes a value, and nothing for any other word.
option_with_value() {
  case $1 in
    -o | --output-file) echo -o ;;
    -odir | --output-directory) echo -odir ;;
    -I | --include-path) echo -I ;;
    -isystem | --system-include) echo -isystem ;;
    -include | --pre-include) echo -include ;;
    -D | --define-macro) echo -D ;;
    -U | --undefine-macro) echo -U ;;
    -L | --library-path) echo -L ;;
    -l | --library) echo -l ;;
    -O | --optimize) echo -O ;;
    -x | --x) echo -x ;;
    -std | --std) echo -std ;;
    -MF | --dependency-output) echo -MF ;;
    -MT | --dependency-target-name) echo -MT ;;
    -Xcompiler | --compiler-options) echo -Xcompiler ;;
    -Xlinker | --linker-options) echo -Xlinker ;;
    -ccbin | --compiler-bindir) echo -ccbin ;;
    -rdc | --relocatable-device-code) echo -rdc ;;
    -fmad | --fmad) echo -fmad ;;
    -ftz | --ftz) echo -ftz ;;
    -default-stream | --default-stream) echo -default-stream ;;
    -optf | --options-file) echo -optf ;;
    # These choose an architecture or a runtime, or tune NVIDIA's own tools.
    -arch | --gpu-architecture | -code | --gpu-code | -gencode | --generate-code | -cudart | --cudart | \
      -cudadevrt | --cudadevrt | -Xptxas | --ptxas-options | -Xnvlink | --nvlink-options | -Xcudafe | \
      -Xfatbin | -maxrregcount | --maxrregcount | -t | --threads | -split-compile | --split-compile | \
      -keep-dir | --keep-dir | -Werror | --Werror | -diag-* | --diag-* | -prec-* | --prec-* | -m | --machine | \
      -dopt | --dopt | -compress-mode | --compress-mode | -static-global-template-stub | \
      --static-global-template-stub | -device-entity-has-hidden-visibility | \
      --device-entity-has-hidden-visibility)
      echo ignored
      ;;
  esac
}

# nvcc splits a list at commas and spaces. Quotes and backslashes protect them.
split_list() {
  local escaped_comma=$'\x01' list
  list=${1//\\,/$escaped_comma}
  mapfile -t items < <(xargs printf '%s\n' <<<"${list//,/ }" | tr "$escaped_comma" ,)
}

take_value() {
  local option=$1 value=$2 item items
  case $option in
    -o) output=$value ;;
    -odir) output_folder=$value ;;
    -x) language=$value ;;
    -std) standard=("-std=$value") ;;
    -O) compile_flags+=("-O$value") ;;
    -D | -U | -MF | -MT) compile_flags+=("$option" "$value") ;;
    -I | -isystem | -include)
      IFS=, read -r -a items <<<"$value"
      for item in "${items[@]}"; do compile_flags+=("$option" "$item"); done
      ;;
    -L | -l)
      IFS=, read -r -a items <<<"$value"
      for item in "${items[@]}"; do link_inputs+=("$option$item"); done
      if [[ $option == -L ]]; then library_folders+=("${items[@]}"); fi
      ;;
    -Xcompiler)
      split_list "$value"
      compile_flags+=("${items[@]}")
      link_flags+=("${items[@]}")
      ;;
    -Xlinker)
      split_list "$value"
      for item in "${items[@]}"; do link_inputs+=(-Xlinker "$item"); done
      ;;
    -ccbin) if [[ -d $value ]]; then host_compiler=$value/g++; else host_compiler=$value; fi ;;
    -rdc) if [[ $value == true ]]; then cuda_flags+=(-fgpu-rdc -D__CUDACC_RDC__); fi ;;
    -fmad) if [[ $value == false ]]; then cuda_flags+=(-ffp-contract=off); fi ;;
    -ftz) if [[ $value == true ]]; then cuda_flags+=(-fgpu-flush-denormals-to-zero); fi ;;
    -default-stream)
      if [[ $value == per-thread ]]; then
        cuda_flags+=(-fgpu-default-stream=per-thread)
        compile_flags+=(-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1)
      fi
      ;;
    -optf)
      [[ -r $value ]] || fail "cannot read the options file $value"
      mapfile -t items < <(xargs --no-run-if-empty printf '%s\n' <"$value")
      read_words "${items[@]}"
      ;;
  esac
}

take_word() {
  case $1 in
    -V | --version) print_version && exit ;;
    -h | --help) print_version && echo "It takes nvcc's usual options. See docs/toolkit.md in Gamut's manual." && exit ;;
    -code-ls | --list-gpu-code) echo sm_80 && exit ;;
    -arch-ls | --list-gpu-arch) echo compute_80 && exit ;;
    -c | --compile | -dw | --device-w) goal=object ;;
    -dc | --device-c) goal=object && take_value -rdc true ;;
    -dlink | --device-link) goal=device-link ;;
    -lib | --lib) goal=library ;;
    -ptx | --ptx | -cubin | --cubin | -fatbin | --fatbin) goal=${1##*-} ;;
    -E | --preprocess) goal=preprocess ;;
    -M | --generate-dependencies) goal=preprocess && compile_flags+=(-M) ;;
    -MM | --generate-nonsystem-dependencies) goal=preprocess && compile_flags+=(-MM) ;;
    --generate-dependencies-with-compile) compile_flags+=(-MD) ;;
    -shared | --shared) link_flags+=(-shared) ;;
    -g | --debug) compile_flags+=(-g) ;;
    -G | --device-debug | -lineinfo | --generate-line-info) cuda_flags+=(-gline-tables-only) ;;
    -use_fast_math | --use_fast_math) cuda_flags+=(-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero) ;;
    -extended-lambda | --extended-lambda | -expt-extended-lambda | --expt-extended-lambda)
      cuda_flags+=(-D__CUDACC_EXTENDED_LAMBDA__)
      ;;
    --disable-warnings) compile_flags+=(-w) ;;
    -v | --verbose) is_verbose=true ;;
    -dryrun | --dryrun) is_verbose=true && is_dry_run=true ;;
    -expt-relaxed-constexpr | --expt-relaxed-constexpr | -forward-unknown-* | --forward-unknown-* | -keep | --keep | \
      -m64 | -dlto | --dlink-time-opt | -restrict | --restrict | -res-usage | --resource-usage | -link | --link | \
      -Wno-deprecated-gpu-targets | --Wno-deprecated-gpu-targets | -Wreorder | --Wreorder | \
      -Wext-lambda-captures-this | -Wdefault-stream-launch | -src-in-ptx | --source-in-ptx | -err-no | \
      --display-error-number | -allow-unsupported-compiler | --allow-unsupported-compiler | \
      -extra-device-vectorization | --extra-device-vectorization | -no-compress | --no-compress | -t[0-9]*) ;;
    -[IDULl]?*) take_value "${1:0:2}" "${1:2}" ;;
    -Wl,*) link_inputs+=("$1") ;;
    -M*) compile_flags+=("$1") ;;
    # The compilers get any other option, and refuse it if they do not know it either.
    -*) compile_flags+=("$1") && link_flags+=("$1") ;;
    *.o | *.a | *.so | *.so.*) link_inputs+=("$1") ;;
    *) sources+=("$1") ;;
  esac
}

read_words() {
  local option
  while (($# > 0)); do
    option=$(option_with_value "${1%%=*}")
    if [[ -z $option ]]; then
      take_word "$1"
    elif [[ $1 == *=* ]]; then
      take_value "$option" "${1#*=}"
    else
      (($# > 1)) || fail "$1 needs a value"
      take_value "$option" "$2"
      shift
    fi
    shift
  done
}

read_options() {
  local before after
  read -r -a before <<<"${NVCC_PREPEND_FLAGS:-}"
  read -r -a after <<<"${NVCC_APPEND_FLAGS:-}"
  read_words "${before[@]}" "$@" "${after[@]}"
}
