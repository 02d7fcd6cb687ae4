"""A game's text in the player's language, from gettext catalogues."""

from __future__ import annotations

import operator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from glengine._core import file_tracking, side_effects
from glengine._core import language as changes
from glengine._core.files import PathLike, find_file
from glengine._core.kinds import Kind, Missing, expect, flat, kind_for, pairs
from glengine._core.slips import warn_once
from glengine.errors import FileError
from glengine.text import language_tags
from glengine.text.catalogue import Catalogue
from glengine.text.placeholders import check_source, mismatch
from glengine.text.player_languages import player_languages

# The latest for each folder's name, which is how a snapshot refers to one.
_by_name: WeakValueDictionary[str, Translations] = WeakValueDictionary()
# The language of each folder while a game is watched, since a reload runs its code again.
_watched: WeakKeyDictionary[file_tracking.Log, dict[Path, str]] = WeakKeyDictionary()


class Translations:
    """The gettext catalogues in a `folder`, which is looked for beside the calling file.

    A catalogue is `LANGUAGE.po` or `LANGUAGE.mo`, or any such file in `LANGUAGE/LC_MESSAGES`.
    `source` is the language of the text in your code, and is used unless you give a `language`.
    """

    def __init__(
        self, folder: PathLike, language: str | None = None, *, source: str = "en"
    ) -> None:
        if not language_tags.NAME.fullmatch(_text(source, "source")):
            raise ValueError(f"source must be a language such as 'en' or 'pt_BR', not {source!r}")
        self._folder, self._source = find_file(folder).resolve(), source
        self._files: dict[str, list[Path]] = {source: []} | _find_catalogues(self._folder)
        self._language = ""
        self._catalogues: list[Catalogue] = []
        gate = side_effects.current()
        if language is None and not (gate and gate.in_scene):
            before_reload = _watched_languages().get(self._folder)
            language = before_reload if before_reload in self._files else None
        self.language = source if language is None else language
        _by_name[self._folder.name] = self

    @property
    def languages(self) -> tuple[str, ...]:
        """The source language, and then those that have a catalogue, sorted."""
        return tuple(self._files)

    @property
    def language(self) -> str:
        """The one of `languages` that is in use. Set it to switch: "pt-BR" falls back to "pt".

        One with no catalogue raises ValueError, and a broken catalogue raises FileError. Either
        leaves the language as it was.
        """
        gate = side_effects.current()  # so that a tick that runs again makes the same switch
        return gate.memoized("language", lambda: self._language) if gate else self._language

    @language.setter
    def language(self, language: str) -> None:
        if _text(language, "language") == self._language and language:
            return
        if not (names := language_tags.fallbacks(language, self._files)):
            raise ValueError(
                f"{self._folder} has no catalogue for {language!r:.40}: the languages are "
                f"{', '.join(self._files)}"
            )
        if names[0] != self._language:
            self._catalogues = [Catalogue(path) for name in names for path in self._files[name]]
            self._language = _watched_languages()[self._folder] = names[0]
            changes.revision += 1

    @property
    def right_to_left(self) -> bool:
        """Whether the language in use is written from right to left."""
        return language_tags.is_right_to_left(self.language)

    def player_language(self) -> str:
        """The one of `languages` that best suits the player's system, or else the source language.

        Call it in a scene, such as in `start`, so that a replay gets the recorded answer.
        """
        return side_effects.ask("player language", self._match_player, str, self._source)

    def gettext(self, message: str) -> str:
        """The translation of `message`, or `message` itself if it has none."""
        return translate(self, None, message)

    def ngettext(self, singular: str, plural: str, n: int) -> str:
        """The translation in the plural form that the language uses for the whole number `n`."""
        return translate(self, None, singular, _text(plural, "plural"), n)

    def pgettext(self, context: str, message: str) -> str:
        """`gettext` for a message whose meaning depends on its `context`."""
        return translate(self, _text(context, "context"), message)

    def npgettext(self, context: str, singular: str, plural: str, n: int) -> str:
        """`ngettext` for a message whose meaning depends on its `context`."""
        return translate(self, _text(context, "context"), singular, _text(plural, "plural"), n)

    def lazy(
        self,
        message: str,
        plural: str | None = None,
        n: int | None = None,
        *,
        context: str | None = None,
        **values: object,
    ) -> LazyText:
        """Text for a widget, whose `str` is the translation in the language of that moment.

        `{n}` and each `{name}` of `values` are filled in. With neither, braces are only text.
        """
        return LazyText(self, context, message, plural, n, values)

    def _match_player(self) -> str:
        for wanted in player_languages():
            for match in (language_tags.fallbacks, language_tags.relatives):
                if names := match(wanted, self._files):
                    return names[0]
        return self._source

    def __repr__(self) -> str:
        return f"<Translations in {self._language}: {self._folder}>"


@dataclass(frozen=True, slots=True)
class LazyText(changes.Lazy):
    """What `Translations.lazy` returns."""

    translations: Translations = field(repr=False)
    context: str | None
    message: str
    plural: str | None
    n: int | None
    values: dict[str, object] = field(repr=False, hash=False)

    def __post_init__(self) -> None:
        sources = [_text(self.message, "message")]
        if self.context is not None:
            _text(self.context, "context")
        if self.plural is not None:
            sources.append(_text(self.plural, "plural"))
            _count(self.n)
        if values := self._all_values():
            for source in sources:
                check_source(source, values)

    def _all_values(self) -> dict[str, object]:
        return self.values if self.n is None else self.values | {"n": self.n}

    def unformatted(self) -> tuple[str, str, dict[str, object]]:
        text = translate(self.translations, self.context, self.message, self.plural, self.n)
        is_plural = self.plural is not None and _count(self.n) != 1
        return str(self.plural if is_plural else self.message), text, self._all_values()

    def __str__(self) -> str:
        _, text, values = self.unformatted()
        return text.format_map(values) if values else text

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)


def translate(
    words: Translations, context: str | None, message: str, plural: str | None = None, n: Any = None
) -> str:
    """From the closest catalogue whose translation can be formatted as the source text can."""
    _text(message, "message")
    sources, count = ((message,), None) if plural is None else ((message, plural), _count(n))
    for catalogue in words._catalogues:
        if text := catalogue.find(context, message, count):
            if not (problem := mismatch(text, sources)):
                return text
            warn_once(
                (catalogue.path, context, message),
                f"{catalogue.path}: the translation of {message!r:.80} is not used: {problem}",
            )
    return message if count == 1 else sources[-1]


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {value!r:.40}")
    return value


def _count(n: Any) -> int:
    try:
        return abs(operator.index(n))
    except TypeError:
        raise TypeError(f"n must be a whole number, not {n!r:.40}") from None


def _watched_languages() -> dict[Path, str]:
    return {} if file_tracking.log is None else _watched.setdefault(file_tracking.log, {})


def _find_catalogues(folder: Path) -> dict[str, list[Path]]:
    """By language, in order. A .po file takes the place of the .mo file beside it."""
    if not folder.is_dir():
        raise FileError(f"{folder} is not a folder: name the folder that holds the catalogues")
    found: dict[str, dict[Path, Path]] = {}
    for path in sorted([*folder.glob("*.[mMpP][oO]"), *folder.glob("*/LC_MESSAGES/*.[mMpP][oO]")]):
        name = path.stem if path.parent == folder else path.parents[1].name
        if language_tags.NAME.fullmatch(name) and not path.name.startswith("."):
            files = found.setdefault(name, {})
            if path.suffix.lower() == ".po" or path.with_suffix("") not in files:
                files[path.with_suffix("")] = path
    return {name: list(found[name].values()) for name in sorted(found)}


@kind_for(Translations, subclasses=True)
class TranslationsKind(Kind):
    """The language is the player's setting, so a snapshot neither holds nor restores it."""

    name, fixed = "translations", True

    def plain(self, state: Translations) -> tuple[Any, ...]:
        return (state._folder.name,)

    def build(self, values: list[Any], reader: Any) -> Any:
        (name,) = map(reader.value, values)
        if (found := reader.original() or _by_name.get(expect(str, name))) is None:
            raise Missing(f"it needs Translations of a folder called {name!r:.40}", __name__)
        return found


@kind_for(LazyText)
class LazyTextKind(Kind):
    """It is saved as its source text, so a checksum is the same in every language."""

    name = "lazy text"

    def read(self, thing: LazyText) -> Any:
        head = thing.translations, thing.context, thing.message, thing.plural, thing.n
        return *head, *flat(thing.values)

    def build(self, values: list[Any], reader: Any) -> Any:
        words, context, message, plural, n, *rest = map(reader.value, values)
        return LazyText(expect(Translations, words), context, message, plural, n, pairs(rest))
