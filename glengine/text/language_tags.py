"""Matches names of languages, written as language tags (`pt-BR`) or as locales (`pt_BR.UTF-8`)."""

import re
from collections.abc import Iterable

NAME = re.compile(r"[a-z]{2,3}([-_@][a-z0-9]+)*", re.I)
SCRIPTS = {"latin": "latn", "cyrillic": "cyrl"}  # from a locale's modifier
CHINESE_SCRIPTS = {"cn": "hans", "sg": "hans", "tw": "hant", "hk": "hant", "mo": "hant"}
RIGHT_TO_LEFT_SCRIPTS = {"adlm", "arab", "hebr", "nkoo", "rohg", "syrc", "thaa"}
RIGHT_TO_LEFT = {
    "ar", "arc", "ary", "arz", "ckb", "dv", "fa", "he", "iw", "ks", "nqo", "pnb", "prs", "ps", "sd",
    "syr", "ug", "ur", "yi",
}  # fmt: skip


def fallbacks(wanted: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that are `wanted` or a more general name for it, the closest first."""
    language, details = _parts(wanted)
    known = {name: _parts(name) for name in names}
    found = [name for name, (its, more) in known.items() if its == language and more <= details]
    return sorted(found, key=lambda name: (name != wanted, -len(known[name][1])))


def relatives(wanted: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that are the same language in any region, unless in another script."""
    return [
        name
        for name in names
        if _parts(name)[0] == _parts(wanted)[0] and len(_scripts(name) | _scripts(wanted)) < 2
    ]


def is_right_to_left(name: str) -> bool:
    scripts = _scripts(name)
    return bool(scripts & RIGHT_TO_LEFT_SCRIPTS) if scripts else _parts(name)[0] in RIGHT_TO_LEFT


def _parts(name: str) -> tuple[str, set[str]]:
    """The language, and whatever narrows it down, such as a script and a region."""
    language, *rest = re.split("[-_@]", re.sub(r"\.[^@]*", "", name.lower()))
    details = {SCRIPTS.get(each, each) for each in rest}
    if language == "zh" and not details & {"hans", "hant"}:
        details |= {CHINESE_SCRIPTS[each] for each in rest if each in CHINESE_SCRIPTS}
    return language, details


def _scripts(name: str) -> set[str]:
    return {each for each in _parts(name)[1] if len(each) == 4 and each.isalpha()}
