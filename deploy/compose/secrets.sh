#!/bin/sh
# Usage: secrets.sh DIRECTORY
#
# Makes the secrets of docker-compose.yml, and keeps those that are there. Any
# user can read the files: each volume is mounted only where it is needed.
set -eu
cd "$1"
umask 022

generate() {
	[ ! -s "$1" ] || return 0
	secret=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
	[ ${#secret} = 64 ]
	echo "$secret" >"$1.new"
	mv "$1.new" "$1"
}

generate database/password
generate metrics/token
echo "postgres://stopgate:$(cat database/password)@postgres:5432/stopgate?sslmode=disable" >database/url.new
mv database/url.new database/url
