# shellcheck shell=bash
# What the scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # used by the scripts that source this
tools=${XDG_CACHE_HOME:-$HOME/.cache}/perfmill/tools

say() {
	echo "==> $*" >&2
}

fail() {
	echo "$0: $*" >&2
	exit 1
}

# Prints the comment at the top of the running script, and exits with the given status.
usage() {
	sed -n '1d; /^#/!q; s/^# \?//p' "$0"
	exit "$1"
}

# Installs groups of scripts/packages.txt and puts their programs on PATH.
need() {
	local programs status=0
	programs=$("$root/scripts/install" "$@") || status=$?
	PATH=${programs:+$programs:}$PATH
	return "$status"
}

# Usage: configure FOLDER [CMAKE_OPTION...]
configure() {
	local folder=$1
	shift
	need build || exit
	cmake -S "$root" -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "$@" >/dev/null
}

# Usage: build FOLDER [CMAKE_OPTION...]
build() {
	configure "$@"
	say "building in $1"
	cmake --build "$1" --parallel "$(nproc)" >/dev/null
}
