"""Finds Wang ids that fit together: backtracking with arc consistency (AC-3, Mackworth 1977)."""

from glengine.maps.terrain_set import TerrainSet, WangId

Cell = tuple[int, int]
Domains = dict[Cell, int]  # for each cell, a bit for each Wang id that it can still have
MAX_DEAD_ENDS = 8  # before it starts afresh
MAX_RESTARTS = 12


class TerrainSolver:
    """Keeps each cell as near as it can to what is `wanted`, the earlier cells first."""

    def __init__(self, terrain_set: TerrainSet, wanted: dict[Cell, WangId]) -> None:
        self._set, self._wanted, self._wang_ids = terrain_set, wanted, list(terrain_set.variants)
        self._domains = dict.fromkeys(wanted, (1 << len(self._wang_ids)) - 1)
        self._links: dict[Cell, list[tuple[int, Cell, int]]] = {cell: [] for cell in wanted}
        self._dead_ends = 0
        self._troubles = dict.fromkeys(wanted, 0)  # how often a guess for each cell has failed

    def pin(self, cell: Cell, point: int) -> None:
        """That point must have the terrain that is wanted."""
        self._domains[cell] &= self._set.masks[point].get(self._wanted[cell][point], 0)

    def link(self, cell: Cell, point: int, other: Cell, theirs: int) -> None:
        """The other cell must agree with this one about a point."""
        self._links[cell].append((point, other, theirs))

    def solve(self) -> dict[Cell, WangId] | None:
        """None if there is no way, or it has given up."""
        if not self._narrow(self._domains, list(self._domains)):
            return None
        for _ in range(MAX_RESTARTS):
            self._dead_ends = 0
            order = sorted(self._domains, key=lambda cell: -self._troubles[cell])
            if found := self._guess({cell: self._domains[cell] for cell in order}):
                return {cell: self._wang_ids[bit.bit_length() - 1] for cell, bit in found.items()}
            if self._dead_ends <= MAX_DEAD_ENDS:
                break
        return None

    def _guess(self, domains: Domains) -> Domains | None:
        cell = next((cell for cell, bits in domains.items() if bits.bit_count() > 1), None)
        if cell is None:
            return domains
        options = (n for n in range(len(self._wang_ids)) if domains[cell] >> n & 1)
        for number in sorted(options, key=lambda n: self._cost(cell, self._wang_ids[n])):
            if self._dead_ends > MAX_DEAD_ENDS:
                break
            if not self._narrow(narrowed := domains | {cell: 1 << number}, [cell]):
                self._dead_ends += 1
                self._troubles[cell] += 1
            elif found := self._guess(narrowed):
                return found
        return None

    def _narrow(self, domains: Domains, changed: list[Cell]) -> bool:
        """Drops what no longer fits, and says whether each cell has something left."""
        masks = self._set.masks
        while changed:
            if not (bits := domains[cell := changed.pop()]):
                return False
            for point, other, theirs in self._links[cell]:
                fitting = 0
                for terrain, mask in masks[point].items():
                    if bits & mask:
                        fitting |= masks[theirs].get(terrain, 0)
                if domains[other] & ~fitting:
                    domains[other] &= fitting
                    changed.append(other)
        return True

    def _cost(self, cell: Cell, wang_id: WangId) -> int:
        wanted, far = self._wanted[cell], len(self._set.terrains)
        return sum(self._set.distances(wanted[n]).get(wang_id[n], far) for n in self._set.points)
