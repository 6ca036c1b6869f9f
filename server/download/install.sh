#!/bin/sh
# Installs the stopgate agent from its team server, adds the hooks to Claude Code and joins.
#
#   Arguments         go to `stopgate join`: ... | sh -s -- --ephemeral
#   STOPGATE_TOKEN    a ship token, in place of signing in through a browser
#   STOPGATE_BIN_DIR  where the program goes (default: ~/.local/bin)
set -eu

server='@SERVER@'
checksums='@CHECKSUMS@'

fail() {
	printf 'stopgate: %s\n' "$1" >&2
	exit 1
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# Nothing happens before the last line, so a script that was cut short does nothing.
main() {
	case $(uname -m) in
	x86_64 | amd64) architecture=amd64 ;;
	aarch64 | arm64) architecture=arm64 ;;
	*) architecture=$(uname -m) ;;
	esac
	case $(uname -s) in
	Linux) system=linux ;;
	Darwin) system=darwin ;;
	MINGW* | MSYS* | CYGWIN*) fail "on Windows, use $server/install.ps1 in PowerShell" ;;
	*) system=$(uname -s) ;;
	esac
	file=stopgate-$system-$architecture.gz
	want=$(printf %s "$checksums" | sed -n "s/^$file //p")
	[ -n "$want" ] || fail "this server has no agent for $system/$architecture; build one from source with make build"

	folder=${STOPGATE_BIN_DIR:-$HOME/.local/bin}
	mkdir -p "$folder"
	# In the same folder, so that the move is atomic.
	work=$(mktemp -d "$folder/.stopgate.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	trap 'exit 1' HUP INT TERM
	curl -fsSg -o "$work/$file" "$server/download/agents/$file" || fail "the download failed, and nothing was installed"
	gzip -dc <"$work/$file" >"$work/stopgate" || fail "the download is damaged, and nothing was installed"
	got=$(sha256 <"$work/stopgate")
	[ "${got%% *}" = "$want" ] || fail "the download does not match its checksum, and nothing was installed"
	chmod 755 "$work/stopgate"
	program=$folder/stopgate
	mv -f "$work/stopgate" "$program"
	printf 'Installed %s.\n' "$program"
	case :$PATH: in
	*:"$folder":*) ;;
	*) printf 'Add %s to your PATH to run stopgate by name.\n' "$folder" ;;
	esac

	"$program" install
	if [ -n "${STOPGATE_TOKEN+set}" ]; then
		printf '%s\n' "$STOPGATE_TOKEN" | "$program" join "$server" --token - "$@"
	else
		"$program" join "$server" "$@"
	fi
	# The team's policy may need more events.
	"$program" install >/dev/null
}

{ main "$@"; }
