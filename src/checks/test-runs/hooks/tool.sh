#!/bin/sh
# Stands first on PATH as `go`, `cargo` and `mvn` while a check runs, and starts the real program.
tool=${0##*/} folder=${0%/bin/*}
case $PATH in *"$folder/bin:"*) PATH=${PATH%%"$folder/bin:"*}${PATH#*"$folder/bin:"} ;; esac
[ "$tool" = mvn ] && [ -e "$folder/keep-going" ] && exec mvn --fail-at-end "$@"
if [ "$1" != test ] || [ "$tool" = mvn ] || [ -n "$LOA_IN_TESTS" ]; then exec "$tool" "$@"; fi
export LOA_IN_TESTS=1
shift

if [ "$tool" = cargo ]; then
  case " $* " in *" --no-fail-fast "*) ;; *) [ -e "$folder/keep-going" ] && set -- --no-fail-fast "$@" ;; esac
  exec cargo test "$@"
fi

for word; do
  shift
  if [ "$word" != -failfast ] || [ ! -e "$folder/keep-going" ]; then set -- "$@" "$word"; fi
done
[ -e "$folder/only" ] && set -- -run "$(cat "$folder/only")" "$@"
# The JSON takes the place of the text, so it is asked for only if no pipe or file of the user's waits for that text.
case " $* $GOFLAGS " in *" -json"* | *" -c "* | *" -C"* | *" -list"* | *" -bench"*) exec go test "$@" ;; esac
[ "$(readlink "/proc/$$/fd/1")" = "$LOA_OUTPUT" ] || exec go test "$@"
report=$(mktemp "$folder/reports/XXXXXXXX.go") || exec go test "$@"
echo "$report"
exec go test -json "$@" >"$report"
