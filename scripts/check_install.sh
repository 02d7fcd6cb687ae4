#!/bin/sh
# Installs glengine into a clean environment, and runs it from another folder.
# Usage: check_install.sh wheel|sdist|git [PYTHON]. The wheel is built from the sdist.
set -eu
clone=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"${2:-python3}" -m venv env
case $1 in
git) source=git+file://$clone ;;
*)
    "$clone/.venv/bin/python" -m build --quiet --sdist --no-isolation --outdir dist "$clone"
    source=$(echo dist/*.tar.gz)
    ;;
esac
if [ "$1" = wheel ]; then
    env/bin/pip wheel --quiet --no-deps --no-cache-dir --wheel-dir dist "$source"
    source=$(echo dist/*.whl)
fi
env/bin/pip install --quiet "$source"
export GLENGINE_SAVES="$work/saves"
env/bin/glengine play shooter --headless --frames 120 --screenshot shooter.png
env/bin/glengine play --headless --frames 2
env/bin/glengine new game >/dev/null
env/bin/glengine play game/main.py --headless --frames 2
env/bin/python - <<'PYTHON'
from importlib.metadata import files

tops = {path.parts[0].partition("-")[0] for path in files("glengine")} - {".."}
names = {path.name for path in files("glengine")}
assert tops == {"glengine"}, tops
assert {"py.typed", "vec2.pyi", "LICENSE", "hook-glengine.py", "swarm.webp"} <= names
PYTHON
echo "The $1 installs and runs on $(env/bin/python -V)."
