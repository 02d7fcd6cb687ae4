"""What a packed game can do without."""

import re
import shutil
import subprocess
from pathlib import Path

# A player's graphics driver may need newer ones than this machine has. libmvec is part of glibc.
SYSTEM_LIBRARIES = (
    "libstdc++.so*", "libgcc_s.so*", "libX*.so*", "libxcb*.so*", "libwayland-*.so*", "libmvec.so*",
)  # fmt: skip
MIN_STRIP_BYTES = 100_000  # bytes
SEGMENT = re.compile(
    r"(\w+) off +(\w+) vaddr (\w+) \S+ \w+ align 2\*\*(\d+)\s+filesz \w+ memsz \w+"
)


def unused_modules(assets: list[Path]) -> list[str]:
    """Pillow works without its largest codec."""
    return [] if any(path.suffix.lower() == ".avif" for path in assets) else ["PIL._avif"]


def trim_libraries(folder: Path) -> None:
    """On Linux, remove the libraries that have to be the player's own, and debugging symbols."""
    for pattern in SYSTEM_LIBRARIES:
        for path in folder.glob(pattern):
            if "-" not in path.name.replace("libwayland-", "").replace("libxcb-", ""):
                path.unlink()
    if (folder / "freetype/libfreetype.so").exists():  # which is loaded first
        (folder / "libfreetype.so.6").unlink(missing_ok=True)
    if shutil.which("strip"):
        for path in list(folder.rglob("*.so*")):
            if not path.is_symlink() and path.stat().st_size > MIN_STRIP_BYTES:
                _strip(path)


def _strip(library: Path) -> None:
    # strip can break a library that patchelf has edited, as it has many in wheels. That shows in
    # the headers that the loader reads.
    copy = library.with_name(f"{library.name}.stripped")
    done = subprocess.run(["strip", "-o", copy, library], capture_output=True)
    if not (done.returncode or done.stderr) and _headers(copy) == _headers(library):
        copy.replace(library)
    copy.unlink(missing_ok=True)


def _headers(library: Path) -> list[str]:
    """Without what strip may change: a segment's length, and its place as long as it is aligned."""

    def align(found: re.Match[str]) -> str:
        kind, offset, address, power = found.groups()
        return f"{kind} {address} {(int(offset, 16) - int(address, 16)) % 2 ** int(power)}"

    command = ["objdump", "--private-headers", str(library)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return SEGMENT.sub(align, done.stdout).split("\n")[2:]  # after the file's name
