#!/bin/sh
# Installs those of the named Debian packages that are missing, and says so first.
set -eu
if ! command -v apt-get >/dev/null; then
    [ "$(uname)" != Linux ] || echo "No apt here. If something fails, install your system's: $*"
    exit 0
fi
missing=
for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing missing system packages with ${sudo:+sudo }apt-get:$missing"
$sudo apt-get update -qq || echo "The package lists could not be updated; trying the old ones."
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
