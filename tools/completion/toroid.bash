# shellcheck shell=bash
# Completes toroid, toroid-cc and toroid-c++. The options and strategies come from `toroid --help`.

_toroid() {
  local program=${1/#\~/$HOME} prefix=-- help word
  if [[ $program == *toroid-c[c+]* ]]; then
    program=${program%-c[c+]*}
    prefix=-ftoroid-
  fi
  # Bash splits words at '='.
  word=${COMP_LINE:0:COMP_POINT}
  word=${word##* }
  COMPREPLY=()
  [[ $word == -* ]] || return 0
  help=$("$program" --help 2>/dev/null) || return 0

  local choices option=${word#"$prefix"}
  case $option in
    strategy=*) choices=$(sed -n 's/^  --strategy=.*: //p' <<<"$help" | tr -d ,) ;;
    *=*)
      option=${option%%=*}
      choices=$(sed -n "/^  --${option//[^a-z-]/}=/,/^  -/s/^    =\([^ ]*\).*/\1/p" <<<"$help")
      ;;
    *) choices=$(sed -n "s/^  --\([a-z-]*=\?\).*/$prefix\1/p" <<<"$help") ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "${word##*=}")
  [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _toroid toroid toroid-cc toroid-c++
