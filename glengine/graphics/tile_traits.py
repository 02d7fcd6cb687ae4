"""Works out how each tile of a tileset sorts, from its pixels and its properties."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from glengine._core.slips import warn_once
from glengine.maps.tile_table import TileSheet, TileTable

# As in ext/render/tile_depths.pxd.
TRAITS = np.dtype([("joins", "u4", 4), ("offset", "f4"), ("flags", "u4")])
FLAT, REPEATS = 1, 2
RIGHT, LEFT, BELOW, ABOVE = range(4)
MAX_OFFSET = 1e6


class TileTraits(NamedTuple):
    by_id: NDArray[Any]
    has_joins: bool
    has_repeats: bool


_known: WeakKeyDictionary[TileTable, dict[bool, TileTraits]] = WeakKeyDictionary()


def traits_of(table: TileTable, *, is_orthogonal: bool) -> TileTraits:
    """Only the tiles of an orthogonal map are joined."""
    known = _known.setdefault(table, {})
    if is_orthogonal not in known:
        known[is_orthogonal] = _find_traits(table, is_orthogonal)
    return known[is_orthogonal]


def sort_offset_in(properties: Mapping[str, Any], owner: str) -> float:
    value = properties.get("sort_offset", 0)
    if isinstance(value, int | float) and abs(value) <= MAX_OFFSET:
        return float(value)
    warn_once(
        ("sort_offset", owner),
        f"the sort_offset of {owner} is ignored: it must be a number of pixels, not {value!r:.40}",
    )
    return 0.0


def _find_traits(table: TileTable, is_orthogonal: bool) -> TileTraits:
    traits = np.zeros(table.last_id + 1, TRAITS)
    for each in table.ranges if is_orthogonal else ():
        own = traits[each.first_id :]
        own[...] = 0
        own["offset"] = each.offset[1]
        if each.sheet is not None and len(each.sheet) and each.sheet.tile_size == table.tile_size:
            joined = _join_sheet(each.sheet, each.first_id)[: len(own)]
            for name in ("joins", "flags"):
                own[name][: len(joined)] = joined[name]
    apart = [0]
    for tile, properties in table.properties.items():
        is_flat = properties.get("flat") is True
        if tile in table.ids and (is_flat or "sort_offset" in properties):
            traits["offset"][tile] += sort_offset_in(properties, f"tile {tile}")
            traits["flags"][tile] = FLAT * is_flat
            apart.append(tile)
    joins = traits["joins"]
    joins[apart] = 0
    joins[np.isin(joins, apart)] = 0
    has_repeats = bool((traits["flags"] & REPEATS).any())
    return TileTraits(traits, has_repeats or bool(joins.any()), has_repeats)


def _join_sheet(sheet: TileSheet, first_id: int) -> NDArray[Any]:
    """Neighbours in the sheet are joined where their pixels touch."""
    (width, height), alpha = sheet.tile_size, sheet.image.pixels[..., 3]
    xs = sheet.margin + np.arange(sheet.fit(0)) * (width + sheet.spacing)
    ys = sheet.margin + np.arange(sheet.fit(1)) * (height + sheet.spacing)
    x, y = xs[None, :, None], ys[:, None, None]
    top, bottom = (alpha[y + n, x + np.arange(width)] for n in (0, height - 1))
    left, right = (alpha[y + np.arange(height), x + n] for n in (0, width - 1))
    traits = np.zeros((len(ys), len(xs)), TRAITS)
    ids = first_id + np.arange(traits.size).reshape(traits.shape)
    across, down = _touch(right[:, :-1], left[:, 1:]), _touch(bottom[:-1], top[1:])
    joins = traits["joins"]
    joins[:, :-1, RIGHT], joins[:, 1:, LEFT] = ids[:, 1:] * across, ids[:, :-1] * across
    joins[:-1, :, BELOW], joins[1:, :, ABOVE] = ids[1:] * down, ids[:-1] * down
    traits["flags"] = REPEATS * (np.minimum(top, bottom) == 255).all(axis=-1)
    return traits.ravel()


def _touch(edges: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether two rows of alphas have pixels side by side or corner to corner."""
    one, other = edges > 0, others > 0
    diagonal = (one[..., 1:] & other[..., :-1]) | (one[..., :-1] & other[..., 1:])
    return np.asarray((one & other).any(axis=-1) | diagonal.any(axis=-1))
