"""Text: wrapping, outlines, many scripts in the system's fonts, and rich text that types itself."""
# ruff: noqa: RUF001

import glengine as ge

SIZE = (960, 600)
GOLD, MUTED, CARD = "#ffd166", "#aab2c8", "#262e49"
STORY = "A wary pilot keeps the sun at her back, and flies at twenty-seven hundred metres."
ARABIC = "تبقي الطيّارة الحذرة الشمس خلف ظهرها، وتحلّق على ارتفاع 3000 متر."
GREETINGS = (
    "Ça va, naïve café?", "Привет, мир", "שלום עולם", "مرحبا بالعالم",
    "नमस्ते दुनिया", "வணக்கம் உலகம்", "สวัสดีชาวโลก", "你好，世界 🌍✈️",
)  # fmt: skip
SPEECH = ge.RichText(
    "[b]Tower:[/b] Good morning, [color=#72ddf7]{name}[/color]. The wind is [i]rising[/i], so "
    "collect every [img=shooter/art/star.png] that you see, and [size=30][color=#ff6b6b]do not"
    "[/color][/size] fly into the storm.",
    name="[Ace]",
)


class Lettering(ge.Scene):
    background = "#171c2e"

    def update(self, dt: float) -> None:
        if self.input.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: ge.Canvas) -> None:
        swing = ge.Vec2.from_angle(self.world.time * 60).y
        canvas.text(
            "WAVY, To Avoid Yawning",
            (SIZE[0] / 2, 62),
            size=54 + 3 * swing,
            anchor="center",
            color=GOLD,
            outline=4,
            outline_color="#b23a48",
            angle=2 * swing,
        )
        width = 240 + 30 * swing
        for column, (text, align) in enumerate(
            ((STORY, "left"), (STORY, "center"), (ARABIC, "right"))
        ):
            x, box = 170 + 310 * column, ge.measure_text(text, size=18, width=width)
            canvas.rect((x - box.x / 2 - 10, 140, box.x + 20, box.y + 20), color=CARD, radius=8)
            canvas.text(text, (x, 150), size=18, anchor="top", width=width, align=align)
        for number, greeting in enumerate(GREETINGS):
            at = 135 + 230 * (number % 4), 310 + 56 * (number // 4)
            canvas.text(greeting, at, size=26, anchor="center")
        canvas.rect((140, 425, 680, 120), color=CARD, radius=8)
        typed = self.world.time * 30 % (len(SPEECH) + 120)
        canvas.text(SPEECH, (164, 445), size=22, width=632, reveal=typed)
        canvas.text("Esc: quit", (14, SIZE[1] - 12), size=16, anchor="bottom_left", color=MUTED)


if __name__ == "__main__":
    ge.run(Lettering, size=SIZE, title="Text")
