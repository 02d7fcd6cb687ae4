"""The forms of Han characters, with stand-ins for the settings and fonts of Windows and macOS."""

import plistlib
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import pytest
import uharfbuzz

from glengine.text import han_region, player_languages, system_fonts

WINDOWS = ["arial.ttf", "malgun.ttf", "msgothic.ttc", "msjh.ttc", "msyh.ttc"]
WINDOWS += ["YuGothB.ttc", "YuGothM.ttc"]
KAKU_GOTHIC = unicodedata.normalize("NFD", "ヒラギノ角ゴシック W{}.ttc")
MAC = ["AppleSDGothicNeo.ttc", "Hiragino Sans GB.ttc", "STHeiti Medium.ttc"]
MAC += map(KAKU_GOTHIC.format, (0, 3, 9))
NOTO = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")


@pytest.fixture
def machine(monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)

    def set_up(platform, locale=None, interface=0x0409):
        kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: interface)
        windows = SimpleNamespace(windll=SimpleNamespace(kernel32=kernel))
        monkeypatch.setattr(player_languages, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(player_languages, "ctypes", windows)
        monkeypatch.setattr("locale.getlocale", lambda: (locale, None))
        return han_region.han_region()

    return set_up


@pytest.mark.parametrize(
    ("region", "names"),
    [
        ("JP", ["ja_JP", "ja-JP", "Japanese_Japan"]),
        ("KR", ["ko_KR", "Korean_Korea"]),
        (
            "TC",
            ["zh_TW", "zh-Hant", "zh-Hant-US", "Chinese (Traditional)_Taiwan", "Chinese_Taiwan"],
        ),
        ("HK", ["zh_HK", "zh-Hant-MO", "Chinese (Traditional)_Hong Kong SAR"]),
        ("SC", ["zh_CN", "zh-Hans-HK", "Chinese (Simplified)_China", "kok_IN", "Javanese", None]),
    ],
)
def test_a_locale_by_any_of_its_names(machine, region, names):
    assert {machine("win32", name) for name in names} == {region}


def test_each_system_is_asked_for_its_language(machine, monkeypatch, tmp_path):
    languages = 0x0411, 0x0412, 0x0404, 0x0C04, 0x0804
    found = [machine("win32", "Japanese_Japan", each) for each in languages]
    assert found == ["JP", "KR", "TC", "HK", "SC"]
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert machine("darwin") == "SC"
    (folder := tmp_path / "Library/Preferences").mkdir(parents=True)
    settings = {"AppleLanguages": ["en-JP", "ko-KR", "ja-JP"]}
    (folder / ".GlobalPreferences.plist").write_bytes(
        plistlib.dumps(settings, fmt=plistlib.FMT_BINARY)
    )
    assert machine("darwin") == "KR"
    monkeypatch.setenv("LANGUAGE", "en:ja")
    assert machine("linux", "en_US") == "JP"


@pytest.mark.parametrize(
    ("names", "firsts"),
    [
        (WINDOWS, ["YuGothM.ttc", "malgun.ttf", "msjh.ttc", "msjh.ttc", "msyh.ttc"]),
        (MAC, [KAKU_GOTHIC.format(3), MAC[0], MAC[2], MAC[2], MAC[1]]),
    ],
)
def test_the_regions_own_font_is_tried_first(tmp_path, monkeypatch, names, firsts):
    for name in names:
        (tmp_path / name).touch()
    monkeypatch.setattr(system_fonts, "folders", lambda: [tmp_path])
    for region, first in zip(("JP", "KR", "TC", "HK", "SC"), firsts, strict=True):
        files = system_fonts._files.__wrapped__(region)
        assert next(path.name for path in files if path.name != "arial.ttf") == first


@pytest.mark.skipif(not NOTO.exists(), reason="fonts-noto-cjk is absent")
@pytest.mark.parametrize("region", ["JP", "KR", "TC", "HK", "SC"])
def test_the_regions_face_is_taken_from_a_collection(monkeypatch, region):
    monkeypatch.setattr(system_fonts, "_region", lambda: region)
    path, index = next(system_fonts.having("直"))
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path), index)
    assert face.get_name(1) == f"Noto Sans CJK {region}"
