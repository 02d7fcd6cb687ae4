"""Text with tags for colour, weight, size, images and links."""

import re
from itertools import count
from string import Formatter
from typing import Any, NamedTuple

from glengine._core import language
from glengine._core.kinds import Kind, Source, expect, kind_for
from glengine._core.slips import warn_once
from glengine._ext.text.paragraph import MAX_CHARACTERS
from glengine.assets.markup import SLOT, Span, parse


class Content(NamedTuple):
    template: str  # markup, with a SLOT for each value
    values: tuple[str, ...]
    text: str
    spans: tuple[Span, ...]


class RichText:
    """Markup, to give wherever text is drawn or measured. A plain string never has any.

    The tags are `[b]`, `[i]`, `[u]`, `[color=gold]`, `[weight=600]`, `[size=32]` and `[link=name]`,
    each closed as `[/b]` is, and `[img=coin.png]`. Each `{}` or `{name}` takes a value as in
    `str.format`, and that stays text whatever is in it, unless it is a RichText too. Write `[[`
    and `{{` for the brackets themselves. Broken markup raises ValueError.

    `str()` gives the text without its tags, and `len()` the `reveal` that shows all of it.
    """

    def __init__(self, markup: object, /, *values: object, **named: object) -> None:
        self._markup, self._values = markup, {str(n): v for n, v in enumerate(values)} | named
        self._read()

    def __str__(self) -> str:
        return content_of(self).text

    def __len__(self) -> int:
        return len(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RichText) and content_of(self) == content_of(other)

    def __hash__(self) -> int:
        return hash(content_of(self)[:2])

    def __repr__(self) -> str:
        return f"<RichText {str(self)!r:.60}>"

    def _read(self) -> None:
        if isinstance(self._markup, language.Lazy):
            source, translation, own = self._markup.unformatted()
        else:
            source, translation, own = str(self._markup), None, {}
        given = own | self._values
        self._content, self._revision = _content(*_fill(source, given)), language.revision
        if translation not in (None, source):
            try:
                translated = _content(*_fill(str(translation), given))
                for name in _names_in(translated) - _names_in(self._content):
                    raise ValueError(f"the source text has no link or image {name!r}")
                self._content = translated
            except ValueError as error:  # a translator's slip must not end a player's game
                warn_once(translation, f"the translation of {source!r:.80} is not used: {error}")


def _fill(markup: str, given: dict[str, object]) -> tuple[str, tuple[str, ...]]:
    """A template, and the text for each of its slots."""
    template, values, numbers, length = [], list[str](), count(), len(markup)
    _check_length(length)
    try:
        fields = list(Formatter().parse(markup.replace(SLOT, "\ufffd")))
    except ValueError as error:
        hint = "Write {{ or }} for a brace"
        raise ValueError(f"broken markup {markup!r:.60}: {error}. {hint}") from None
    for text, name, spec, conversion in fields:
        template.append(text)
        if name is None:
            continue
        key = name or str(next(numbers))
        if key not in given:
            raise ValueError(f"the markup {markup!r:.60} was given no value for {{{key:.40}}}")
        if isinstance(value := given[key], RichText):
            part, added, *_ = content_of(value)
        else:
            part, added = SLOT, (_format(value, key, spec or "", conversion),)
        _check_length(length := length + len(part) - 1 + sum(map(len, added)))
        template.append(part)
        values += added
    return "".join(template), tuple(values)


def content_of(text: RichText) -> Content:
    """In the language of the moment, since its markup or a value may be a lazy translation."""
    if text._revision != language.revision:
        text._read()
    return text._content


def _names_in(content: Content) -> set[str | None]:
    return {None, *(name for span in content.spans for name in (span.look.link, span.look.image))}


def _content(template: str, values: tuple[str, ...]) -> Content:
    return Content(template, values, *parse(template, values))


def _format(value: object, key: str, spec: str, conversion: str | None) -> str:
    try:
        if re.search(r"\d{4}", spec):
            raise ValueError("a width or precision can be at most 999")
        return format(Formatter().convert_field(value, conversion), spec)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{{{key}:{spec:.20}}} cannot show {value!r:.40}: {error}") from None


def _check_length(length: int) -> None:
    if length > MAX_CHARACTERS:
        raise ValueError(f"rich text can have {MAX_CHARACTERS:,} characters, not {length:,}")


@kind_for(RichText)
class RichTextKind(Kind):
    """It is stored as it reads at the time. No checksum counts that, as the language is local."""

    name, fixed = "rich text", True

    def plain(self, state: RichText) -> tuple[Any, ...]:
        content = content_of(state)
        return content.template, *content.values

    def build(self, values: list[Any], source: Source) -> RichText:
        template, *texts = (expect(str, source.value(each)) for each in values)
        return RichText(template.replace("{", "{{").replace("}", "}}").replace(SLOT, "{}"), *texts)
