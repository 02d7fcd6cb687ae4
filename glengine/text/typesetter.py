"""Lays text out in one choice of fonts."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from glengine._core.files import PathLike
from glengine._ext.text.paragraph import GlyphStyle, Paragraph
from glengine._ext.text.typesetter import NativeTypesetter, cached, forget_paragraphs
from glengine.assets.font import Font, choice_of
from glengine.assets.image import Image
from glengine.assets.markup import Span
from glengine.assets.rich_text import Content, RichText, content_of
from glengine.text import fonts, layout, segmentation
from glengine.text.font_stack import FontStack

KEPT = 64  # choices of fonts


class Ornament(NamedTuple):
    """A span that is more than glyphs: it is an image, or it is underlined."""

    span: Span
    scale: float
    image: Image | None


class Typesetter(NativeTypesetter):
    rich_class, bidi_levels = RichText, staticmethod(segmentation.bidi_levels)

    def __init__(
        self, sources: tuple[fonts.Found, ...], weight: float | None, italic: bool
    ) -> None:
        self.fonts = FontStack(sources, weight, italic)
        self._style_of = cache(GlyphStyle)
        first = self.fonts.faces[0]
        super().__init__(self._style_of(first), first.ascent, first.descent)

    def letter(self, character: str) -> tuple[GlyphStyle, str | None, bool] | None:
        """Its style, its script and whether it is a mark. None if it takes more than that."""
        kind = unicodedata.category(character)
        is_mark = kind in ("Mn", "Mc")
        stands_alone = (
            len(segmentation.graphemes(f"\uac00{segmentation.clean(character)}\uac00")) == 3
        )
        if not (is_mark or ((kind[0] in "LNPS" or kind == "Zs") and stands_alone)):
            return None
        if segmentation.is_emoji(character) or (face := self.fonts.face_for(character)) is None:
            return None
        return self._style_of(face), segmentation.script_of(character), is_mark

    def lay_out_plain(self, text: str, width: float) -> Paragraph:
        """With the extents of its characters. `width` is in ems."""
        return layout.lay_out(text, [layout.Format(len(text), self.fonts)], width)

    def lay_out_rich(
        self, text: RichText, size: float, width: float, load_image: Callable[[str], Image]
    ) -> Paragraph:
        content = content_of(text)
        images = tuple(load_image(s.look.image) for s in content.spans if s.look.image is not None)
        if not any(span.look.size for span in content.spans):
            size = 1  # it is the same at any
        key = self, content.template, content.values, size, width, images
        return cached(
            key,
            len(content.template) + len(content.text),
            partial(self._format, content, size, width, images),
        )

    def _format(
        self, content: Content, size: float, width: float, images: tuple[Image, ...]
    ) -> Paragraph:
        formats, ornaments, waiting, own = [], [], iter(images), self.fonts
        for span in content.spans:
            look = span.look
            scale, image = (look.size or size) / size, None if look.image is None else next(waiting)
            styled = _typesetter(own.sources, look.weight or own.weight, look.italic or own.italic)
            wide = None if image is None else scale * image.size[0] / image.size[1]
            formats.append(layout.Format(span.end, styled.fonts, scale, look.color, wide))
            if image is not None or look.underline:
                ornaments.append(Ornament(span, scale, image))
        paragraph = layout.lay_out(content.text, formats or [layout.Format(0, own)], width)
        paragraph.ornaments = ornaments or None
        return paragraph


def typesetter_of(
    font: PathLike | Font | None,
    find_file: Callable[[str], Path],
    load_image: Callable[[str], Image],
) -> Typesetter:
    if font is None:
        return default_typesetter()
    sources, weight, italic = choice_of(font)
    found = tuple([fonts.find_source(each, find_file, load_image) for each in sources])
    return _typesetter(found, weight, italic)


def default_typesetter() -> Typesetter:
    return _typesetter((None,), None, False)


def forget_fonts() -> None:
    """So that files that have changed are read again."""
    _typesetter.cache_clear()
    fonts.forget_files()
    forget_paragraphs()


_typesetter = lru_cache(maxsize=KEPT)(Typesetter)
