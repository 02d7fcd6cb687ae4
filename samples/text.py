"""Text: wrapping, alignment, outlines, and the system's fonts for what one lacks."""

import glengine as ge

SIZE = (960, 600)
GOLD, MUTED = "#ffd166", "#aab2c8"
STORY = (
    "A wary pilot keeps the sun at her back. Lines break between words, after a hyphen as in "
    "twenty-seven, and wherever they must in a wordthatisfartoolongforitscolumn."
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
            (SIZE[0] / 2, 84),
            size=58,
            anchor="center",
            color=GOLD,
            outline=4,
            outline_color="#b23a48",
            angle=2 * swing,
        )
        width = 240 + 30 * swing
        box = ge.measure_text(STORY, size=18, width=width)
        for column, align in enumerate(("left", "center", "right")):
            x = 170 + 310 * column
            canvas.rect(
                (x - box.x / 2 - 10, 160, box.x + 20, box.y + 20), color="#262e49", radius=8
            )
            canvas.text(STORY, (x, 170), size=18, anchor="top", width=width, align=align)
        abroad = "你好，世界！  Ça va, naïve café?  Привет  こんにちは"  # noqa: RUF001
        canvas.text(abroad, (SIZE[0] / 2, 420), size=32, anchor="center")
        for row, size in enumerate((10, 13, 16)):
            line = f"{size} px: the quick brown fox jumps over the lazy dog"
            canvas.text(line, (SIZE[0] / 2, 480 + 22 * row), size=size, anchor="top", color=MUTED)
        canvas.text("Esc: quit", (14, SIZE[1] - 12), size=16, anchor="bottom_left", color=MUTED)


if __name__ == "__main__":
    ge.run(Lettering, size=SIZE, title="Text")
