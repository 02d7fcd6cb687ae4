"""Checks that the hot loops of an ARM64 build use NEON, and that nothing fuses a multiply-add."""

import re
import subprocess
import sys
from pathlib import Path

# A module, and a part of the name of the function that a loop ends up in.
HOT = {
    "the contact solver": ("contact_solver", "pass_four"),
    "the joint solver": ("joint_batches", ""),
    "fans of rays": ("fans", ""),
    "moving": ("motion", "move"),
    "packing sprites": ("sprite_packer", "pack_"),
    "checking columns": ("field", "check_cells"),
    "mixing sound": ("voice", ""),
    "keeping a crowd apart": ("separation", ""),
}
VECTOR = re.compile(r"\tf(?:add|sub|mul|div|min|max|cm\w\w|cvt\w*)\w*\tv\d+\.(?:4s|2d|2s)")
FUSED = re.compile(r"\t(?:fn?m(?:add|sub)|fml[as])\t")


def functions(library: Path) -> dict[str, str]:
    command = ["aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", str(library)]
    _, *parts = re.split(r"\n\w+ <(.+)>:\n", subprocess.check_output(command, text=True))
    return dict(zip(parts[::2], parts[1::2], strict=True))


if __name__ == "__main__":
    code = {path.name.split(".")[0]: functions(path) for path in Path(sys.argv[1]).rglob("*.so")}
    wrong = [f"{name} fuses" for name in code if FUSED.search("".join(code[name].values()))]
    for job, (module, part) in HOT.items():
        count = sum(
            len(VECTOR.findall(text)) for name, text in code[module].items() if part in name
        )
        print(f"{count:5} NEON instructions for {job}")
        wrong += [f"{job} has no NEON"] * (count == 0)
    sys.exit(", ".join(wrong) or 0)
