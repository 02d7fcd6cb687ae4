#!/bin/sh
# Makes DIR/python: Debian's arm64 Python under qemu, with the packages named after DIR.
# apt gets a state of its own, so this machine's is left alone.
set -eu
mkdir -p "$1"
home=$(cd "$1" && pwd)
shift
root=$home/root
mkdir -p "$home/apt/lists/partial" "$home/apt/archives/partial" "$root"
: >"$home/apt/status"
apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Debug::NoLocking=1 \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State="$home/apt" -o Dir::Cache="$home/apt" \
        -o Dir::State::status="$home/apt/status" "$@"
}
apt update
apt install -y --download-only --no-install-recommends python3 libpython3-dev libstdc++6
for package in "$home"/apt/archives/*.deb; do
    dpkg-deb -x "$package" "$root"
done
[ -e "$root/lib" ] || ln -s usr/lib "$root/lib"

version=$(basename "$(readlink "$root/usr/bin/python3")" | sed s/python//)
echo "$version" >"$home/version"
"${PYTHON:-python3}" -m pip install --quiet --upgrade --target "$home/site" --only-binary :all: \
    --python-version "$version" --platform manylinux_2_34_aarch64 --platform manylinux_2_28_aarch64 \
    --platform manylinux2014_aarch64 "$@"

# With -0, its sys.executable is this script, so that tests can start others.
cat >"$home/python" <<SCRIPT
#!/bin/sh
export PYTHONHOME="$root/usr" PYTHONPATH="$home/lib:$home/site\${PYTHONPATH:+:\$PYTHONPATH}"
exec qemu-aarch64-static -cpu cortex-a72 -L "$root" -0 "\$0" "$root/usr/bin/python$version" "\$@"
SCRIPT
chmod +x "$home/python"
