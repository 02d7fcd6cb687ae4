"""What the tests of text share."""

from pathlib import Path

import numpy as np
import pytest

from glengine.text.typesetter import typesetter_of

FOLDER = Path("/usr/share/fonts")
SANS, BOLD, MONO = (FOLDER / f"truetype/dejavu/DejaVuSans{k}.ttf" for k in ("", "-Bold", "Mono"))
SCRIPT = FOLDER / "opentype/urw-base35/Z003-MediumItalic.otf"
INTER = FOLDER / "truetype/inter-vf/Inter.var.ttf"
EMOJI = FOLDER / "truetype/noto/NotoColorEmoji.ttf"
THAI = FOLDER / "truetype/noto/NotoSansThai-Regular.ttf"

needs_fonts = pytest.mark.skipif(
    not all(path.exists() for path in (SANS, SCRIPT, INTER, EMOJI, THAI)),
    reason="the fonts of `make test` are absent",
)


def ink(stage, text, size=(240, 120), at=(40, 20), **options):
    options["size"] = options.pop("em", 48)
    app = stage(size, lambda canvas: canvas.text(text, at, **options), pixel_art=True)
    return app.screenshot()[..., :3].astype(int)


def box(pixels):
    ys, xs = np.nonzero(pixels.max(axis=2) > 100)
    return xs.min(), ys.min(), xs.max(), ys.max()


def typesetter(font=None):
    return typesetter_of(font, Path, None)


def lines_of(text, width, font=SANS):
    """Wrapped to a width in ems."""
    paragraph = typesetter(font).lay_out(text, 1, width, None)
    return [str(text)[slice(*paragraph.line(n, 0)[:2])] for n in range(paragraph.line_count)]
