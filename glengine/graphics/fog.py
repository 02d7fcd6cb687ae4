"""A layer that hides the parts of a grid that are not in sight."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from glengine._core.validation import Checked
from glengine._ext.vec2 import non_negative_number
from glengine._lazy import np
from glengine.assets.color import Color, ColorLike, as_color, as_opacity
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.maps.layers import Layer, arguments_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from glengine.ai.grid import Grid
    from glengine.ai.terrain import Terrain


class FogLayer(Layer):
    """Fog of war over a `ge.ai.Grid`. It covers everything with `color` until you call `show`.

    `dim` is the fog's opacity over cells that were explored but are not in sight. A change takes
    `fade` seconds. Unless it is `soft`, it follows the cells' outlines. Other keywords are those of
    Layer.
    """

    color: Checked[ColorLike, Color] = Checked(as_color)
    dim: Checked[float, float] = Checked(as_opacity)
    fade: Checked[float, float] = Checked(non_negative_number)

    def __init__(
        self,
        grid: Grid,
        name: str = "fog",
        *,
        color: ColorLike = (0, 0, 0),
        dim: float = 0.6,
        fade: float = 0.15,
        soft: bool = True,
        **options: Any,
    ) -> None:
        from glengine.ai.grid import Grid, terrain_of

        super().__init__(name, **options)
        if not isinstance(grid, Grid):
            raise TypeError(f"a FogLayer needs a ge.ai.Grid, not {grid!r:.60}")
        self.color, self.dim, self.fade, self.soft = color, dim, fade, soft
        self._grid, self._terrain = grid, terrain_of(grid)
        width, height = self._terrain.layout.native_size
        if max(width, height) > MAX_DRAWN_SIDE - 2:
            raise ValueError(
                f"a grid of {grid.size} cells is too large for fog, "
                f"which can be {MAX_DRAWN_SIDE - 2} cells a side"
            )
        self._masks = np.zeros((2, *grid.size[::-1]), bool)

    def show(self, seen: ArrayLike, explored: ArrayLike = True) -> None:
        """Clear the cells that are `seen`, and dim those that are `explored`. Both are copied.

        Each is a bool array [y, x] of the grid's size, or one bool for every cell.
        """
        masks = np.empty_like(self._masks)
        for mask, name, value in zip(masks, ("seen", "explored"), (seen, explored), strict=True):
            given = np.asarray(value)
            if given.dtype.kind not in "biu":
                raise TypeError(f"{name} must hold True and False, not {given.dtype}")
            if given.shape not in ((), mask.shape):
                raise ValueError(
                    f"{name} must be an array [y, x] of shape {mask.shape}, not {given.shape}"
                )
            mask[:] = given
        masks[1] |= masks[0]
        if not np.array_equal(masks, self._masks):
            self._masks = masks


def fog_of(layer: FogLayer) -> tuple[Terrain, NDArray[np.bool_]]:
    """Its grid, and what is seen and explored [y, x]. A change gives a new array."""
    return layer._terrain, layer._masks


@arguments_of.register
def _arguments(layer: FogLayer) -> dict[str, Any]:
    return {"grid": layer._grid, "fade": layer.fade, "soft": layer.soft}
