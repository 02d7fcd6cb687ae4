"""A line in each of ten scripts, with a font from Debian's packages that has all of it."""

from pathlib import Path

FONTS = Path("/usr/share/fonts/truetype")
DEJAVU = FONTS / "dejavu/DejaVuSans.ttf"


def noto(script: str) -> Path:
    return FONTS / f"noto/NotoSans{script}-Regular.ttf"


LINES = {
    "Latin": (DEJAVU, "A waffle for the office, AVATAR. Tiếng Việt"),
    "Arabic": (DEJAVU, "مرحباً بالعالم (123) abc لا"),
    "Hebrew": (DEJAVU, "שָׁלוֹם עולם 42 (and so on)"),
    "Devanagari": (noto("Devanagari"), "क्षत्रिय हिन्दी की किताब"),
    "Bengali": (noto("Bengali"), "বাংলা শ্রীমতী কোন দিকে"),
    "Tamil": (noto("Tamil"), "தமிழ் மொழி கொடு கை"),
    "Telugu": (noto("Telugu"), "తెలుగు స్వాగతం క్రొత్త"),
    "Thai": (noto("Thai"), "น้ำใจ ผู้ใหญ่ ที่นี่"),
    "Khmer": (noto("Khmer"), "ភាសាខ្មែរ សួស្តី"),
    "Myanmar": (noto("Myanmar"), "မြန်မာစာ ကျေးဇူး"),
}
