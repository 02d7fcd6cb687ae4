"""Chooses a face for each grapheme: the game's fonts in order, and then the system's."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from glengine._core.slips import warn_once
from glengine.text import fonts
from glengine.text.face import Face
from glengine.text.segmentation import is_emoji, is_invisible, script_of

MAX_TRIED = 4  # of the system's fonts that have a grapheme's first character


class FontStack:
    def __init__(
        self, sources: tuple[fonts.Found, ...], weight: float | None, italic: bool
    ) -> None:
        self.sources, self.weight, self.italic = sources, weight, italic
        self.faces = fonts.faces_of(sources, weight, italic)
        self.face_for = lru_cache(maxsize=1 << 14)(self._choose)

    def _choose(self, cluster: str) -> Face | None:
        """None if it has nothing to show, so that any face will do."""
        shown = "".join(each for each in cluster if not is_invisible(each))
        if not shown:
            return None
        composed = unicodedata.normalize("NFC", shown)
        partial = None
        for face in self._candidates(composed[0], is_emoji(cluster)):
            if all(map(face.has, shown)) or all(map(face.has, composed)):
                return face
            partial = partial or (face if face.has(composed[0]) else None)
        if partial is None and shown[0].isalpha():
            warn_once(
                ("no font", script_of(shown[0])),
                f"no font here has {shown[0]!r} (U+{ord(shown[0]):04X}): give the game one, or run "
                "`glengine doctor` for how to install one",
            )
        return partial or self.faces[0]

    def _candidates(self, character: str, colored: bool) -> Iterator[Face]:
        # An emoji font has digits and a space only as parts of emoji.
        own = sorted(self.faces, key=lambda face: _is_for_emoji(face) != colored)
        is_part = character.isascii() and not colored
        yield from (face for face in own if not (is_part and _is_for_emoji(face)))
        for kind in (colored, not colored):
            found = fonts.system_faces(character, self.weight, self.italic, colored=kind)
            yield from islice(found, MAX_TRIED)


def _is_for_emoji(face: Face) -> bool:
    return face.has_color and not face.has("A")
