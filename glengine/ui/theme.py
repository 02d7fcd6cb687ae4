"""What a game chooses about the look of its widgets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from glengine._core.files import PathLike
from glengine._ext.vec2 import non_negative_number, positive_number
from glengine.assets.color import ColorLike, as_color
from glengine.assets.font import Font
from glengine.ui.skin import Skin, check_skins


@dataclass(frozen=True, kw_only=True)
class Theme:
    """The colours, font and size of widgets. Assign one to a scene's `ui.theme`.

    `size` is the text size, and all other lengths scale with it. Files are relative to the scene's
    file. `skins` has a Skin for parts such as "button". With `right_to_left`, layout is mirrored.
    """

    size: float = 20
    font: PathLike | Font | None = None
    radius: float = 8
    text: ColorLike = "#eef1f8"
    accent: ColorLike = "#ffd166"
    control: ColorLike = "#343d5c"
    panel: ColorLike = "#171c2ef0"
    skins: Mapping[str, Skin] | None = field(default=None, hash=False)
    right_to_left: bool = False

    def __post_init__(self) -> None:
        positive_number(self.size, "size")
        non_negative_number(self.radius, "radius")
        for name in ("text", "accent", "control", "panel"):
            as_color(getattr(self, name), name)
        if self.skins is not None:
            check_skins(self.skins, "skins")
