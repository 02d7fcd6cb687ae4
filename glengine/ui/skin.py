"""Images that take the place of a widget's flat colours."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

from glengine._core.files import PathLike
from glengine._ext.vec2 import positive_number
from glengine.assets.image import Image
from glengine.errors import suggestion

PARTS = (
    "panel", "button", "field", "toggle", "track", "fill", "knob", "list", "row", "tab",
    "scrollbar", "thumb", "tooltip",
)  # fmt: skip
STATES = ("hovered", "pressed", "disabled", "selected", "focused")


@dataclass(frozen=True)
class Skin:
    """A nine-slice image for each state. `border` and `scale` are as in `canvas.nine_slice`.

    A state with no image of its own has `image`. `selected` is for the current tab or row, and a
    toggle that is on. `focused` is drawn over the others, in place of the focus ring.
    """

    image: PathLike | Image
    border: int | tuple[int, int, int, int] = 0
    _: KW_ONLY
    hovered: PathLike | Image | None = None
    pressed: PathLike | Image | None = None
    disabled: PathLike | Image | None = None
    selected: PathLike | Image | None = None
    focused: PathLike | Image | None = None
    scale: float = 1

    def __post_init__(self) -> None:
        positive_number(self.scale, "scale")
        for name in ("image", *STATES):
            image = getattr(self, name)
            if not (
                isinstance(image, str | os.PathLike | Image) or (image is None and name in STATES)
            ):
                raise TypeError(f"{name} must be a ge.Image or the name of its file, not {image!r}")


def check_skins(skins: Mapping[str, Skin], name: str) -> dict[str, Skin]:
    if not isinstance(skins, Mapping):
        raise TypeError(f"{name} must be a dict of parts and their ui.Skin, not {skins!r}")
    for part, skin in skins.items():
        if part not in PARTS:
            hint = suggestion(part, PARTS) or f": the parts are {', '.join(PARTS)}"
            raise ValueError(f"{name}: widgets have no part called {part!r}{hint}")
        if not isinstance(skin, Skin):
            raise TypeError(f"{name}[{part!r}] must be a ui.Skin, not {skin!r}")
    return dict(skins)
