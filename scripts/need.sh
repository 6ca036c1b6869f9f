#!/bin/sh
# Usage: scripts/need.sh TOOL...
#
# Makes each tool run under that name with .tools/bin on PATH, installing the
# missing ones as scripts/tools.txt says. It prints nothing if all are there.
set -euf

scripts=$(cd "$(dirname "$0")" && pwd)
tools=$(dirname "$scripts")/.tools
PATH=$tools/bin:$PATH
apt_updated=

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

# values KIND prints the values of that kind in the current row.
values() {
	for word in $row; do
		case $word in "$1":*) printf '%s\n' "${word#*:}" ;; esac
	done
}

# expose NAME PROGRAM [LIBRARIES] puts a program in .tools/bin. It is a script
# and not a link because programs find their own files from the path they run by.
expose() {
	mkdir -p "$tools/bin"
	{
		echo '#!/bin/sh'
		[ -z "${3:-}" ] || echo "export LD_LIBRARY_PATH=$(quoted "$3")"
		echo "exec $(quoted "$2") \"\$@\""
	} >"$tools/bin/$1"
	chmod +x "$tools/bin/$1"
}

quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# expose_unpacked [LIBRARIES] exposes the tool and its companions from its folder in .tools.
expose_unpacked() {
	for name in $(values with) "$tool"; do
		program=$(find "$tools/$tool" ! -type d \( -path "*/bin/$name" -o -path "*/sbin/$name" \) |
			awk '{ print length, $0 }' | sort -n | sed -n '1s/^[0-9]* //p')
		[ -z "$program" ] || expose "$name" "$program" "${1:-}"
	done
}

# elsewhere prints where the tool is under another name or off PATH.
elsewhere() (
	for pattern in $(values or); do
		set +f
		for name in $pattern; do
			! command -v "$name" || return 0
		done
	done
	return 1
)

present() {
	if [ -n "$(values pinned)" ]; then
		file=$(values file)
		if [ -n "$file" ]; then file=$tools/$tool/$file; else file=$tools/bin/$tool; fi
		[ -f "$file" ] && [ "$(cat "$tools/$tool/row" 2>/dev/null)" = "$row" ]
	elif ! has "$tool"; then
		program=$(elsewhere) || return 1
		# The server knows the usual places of Postgres, and as root runs it as a user who may not see .tools.
		[ "$tool" = postgres ] || expose "$tool" "$program"
	fi
}

# can_be_root is false where sudo would have to ask for a password with nobody there.
can_be_root() {
	[ "$(id -u)" = 0 ] || { has sudo && { [ -t 0 ] || sudo -n true 2>/dev/null; }; }
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# manager KIND prints the command behind a way to install, and fails if that way is closed here.
manager() {
	case $1 in
	apt | aptd) has apt-get && can_be_root && echo apt-get ;;
	dnf | apk | pacman) has "$1" && can_be_root && echo "$1" ;;
	brew | cask) has brew && [ "$(id -u)" != 0 ] && echo brew ;;
	conda) command -v micromamba || command -v mamba || command -v conda ;;
	deb) has apt-get && echo apt-get ;;
	go | npm) has "$1" && echo "$1" ;;
	*) false ;;
	esac
}

install_apt() {
	# One unreachable source fails the update, though the package may well be had.
	[ -n "$apt_updated" ] || as_root apt-get -qq update || true
	apt_updated=yes
	# Debian would otherwise make a system-wide cluster and leave it listening.
	no_cluster=/etc/postgresql-common/createcluster.d/stopgate.conf
	if [ "$1" = postgresql ]; then
		as_root mkdir -p "${no_cluster%/*}"
		echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
	fi
	status=0
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
		install --no-install-recommends "$1" >/dev/null || status=$?
	[ "$1" != postgresql ] || as_root rm -f "$no_cluster"
	return $status
}

install_aptd() {
	# A service that was there before is someone's own.
	! dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed' || return 1
	install_apt "$1" || return
	if [ -d /run/systemd/system ]; then
		as_root systemctl --quiet disable --now "$1"
	elif [ -x "/etc/init.d/$1" ]; then
		as_root "/etc/init.d/$1" stop
	fi
}

install_deb() {
	dir=$tools/$tool
	mkdir -p "$dir/apt/lists/partial" "$dir/apt/archives/partial"
	package=$1
	set -- -qq -o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt" -o Debug::NoLocking=1
	apt-get "$@" update || true
	apt-get "$@" install --download-only --no-install-recommends "$package" || return
	find "$dir/apt/archives" -name '*.deb' -exec dpkg-deb -x {} "$dir" \;
	rm -rf "$dir/apt"
	libraries=lib/$(uname -m)-linux-gnu
	expose_unpacked "$dir/usr/$libraries:$dir/$libraries"
}

# install_by KIND COMMAND PACKAGE
install_by() {
	case $1 in conda | deb | go | npm) rm -rf "${tools:?}/$tool" ;; esac
	case $1 in
	apt) install_apt "$3" ;;
	aptd) install_aptd "$3" ;;
	dnf) as_root dnf -qy install "$3" ;;
	apk) as_root apk add -q "$3" ;;
	pacman) as_root pacman -S --needed --noconfirm "$3" ;;
	brew) brew install "$3" ;;
	cask) brew install --cask "$3" ;;
	conda) "$2" create -qy -p "$tools/$tool" --override-channels -c conda-forge "$3" >/dev/null && expose_unpacked ;;
	deb) install_deb "$3" ;;
	go) GOBIN=$tools/$tool/bin go install "$3" && expose_unpacked ;;
	npm) npm install --silent --global --prefix "$tools/$tool" --ignore-scripts "$3" && expose_unpacked ;;
	esac
}

obtain() {
	for way in $row; do
		kind=${way%%:*}
		command=$(manager "$kind") || continue
		case $kind in
		conda | deb | go | npm) where="into .tools" ;;
		*) where="on this system" ;;
		esac
		say "$tool is missing: installing ${way#*:} $where with ${command##*/}."
		install_by "$kind" "$command" "${way#*:}" || say "That did not work."
		[ ! -d "$tools/$tool" ] || printf '%s\n' "$row" >"$tools/$tool/row"
		! present || return 0
	done
	return 1
}

for tool in "$@"; do
	row=$(awk -v tool="$tool" '$1 == tool { $1 = ""; print }' "$scripts/tools.txt")
	if [ -z "$row" ]; then
		say "$tool has no row in scripts/tools.txt."
		exit 1
	fi
	if ! present && ! obtain; then
		say "Could not get $tool. Put it on PATH, or run this again as root, with sudo allowed, or with Homebrew or micromamba installed."
		exit 1
	fi
done
