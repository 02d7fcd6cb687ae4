"""What text that is kept laid out needs to know of translation."""

revision = 0  # goes up whenever a game changes its language


class Lazy:
    """Text that is translated when it is read."""

    __slots__ = ()

    def unformatted(self) -> tuple[str, str, dict[str, object]]:
        """Its source text, its translation of the moment, and the values for either."""
        raise NotImplementedError
