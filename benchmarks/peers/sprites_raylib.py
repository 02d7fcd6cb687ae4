"""The sprite scene on raylib's raw cffi binding, which is faster than the pyray wrapper.

It crashes under GALLIUM_NOOP, so it has no `submit` pass.
"""

import raylib as rl

from benchmarks.scenes.sprites import HEIGHT, WIDTH, Body, Size, disc, main, starts


class Raylib:
    uses_opengl = True

    def __init__(self, size: Size, raster: bool) -> None:
        rl.SetTraceLogLevel(rl.LOG_ERROR)
        rl.InitWindow(WIDTH, HEIGHT, b"sprites")
        pixels = rl.ffi.from_buffer(disc(*size))
        image = rl.ffi.new("Image *", [pixels, *size, 1, rl.PIXELFORMAT_UNCOMPRESSED_R8G8B8A8])
        self.texture = rl.LoadTextureFromImage(image[0])
        self.white = rl.ffi.new("Color *", rl.WHITE)  # a tuple is converted on every call

    def spawn(self, count: int) -> None:
        self.bodies = [Body(*start) for start in starts(count)]

    def update(self) -> None:
        for body in self.bodies:
            x = body.x = body.x + body.vx
            y = body.y = body.y + body.vy
            if x < 0.0 or x > 1280.0:
                body.vx = -body.vx
            if y < 0.0 or y > 720.0:
                body.vy = -body.vy

    def draw(self) -> None:
        draw_texture, texture, white = rl.DrawTexture, self.texture, self.white[0]
        rl.BeginDrawing()
        rl.ClearBackground(rl.BLACK)
        for body in self.bodies:
            draw_texture(texture, int(body.x), int(body.y), white)
        rl.EndDrawing()


if __name__ == "__main__":
    main({"raylib": Raylib})
