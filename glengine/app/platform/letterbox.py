"""Where a game's picture goes in a window of another shape."""


def letterbox(
    size: tuple[int, int], pixels: tuple[int, int], whole: bool = False
) -> tuple[int, int, int, int]:
    """The largest area with the shape of `size`, in the middle of `pixels`."""
    scale = min(pixels[0] / size[0], pixels[1] / size[1])
    if whole and scale > 1:
        scale = int(scale)
    width, height = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    return (pixels[0] - width) // 2, (pixels[1] - height) // 2, width, height
