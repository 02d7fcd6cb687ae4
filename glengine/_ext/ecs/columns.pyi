KINDS: dict[str, tuple[str, tuple[int, ...]]]

class Layout:
    name: str
    index: int
    @property
    def kind(self) -> str: ...
    @property
    def flags(self) -> int: ...
    @property
    def built_in(self) -> bool: ...

# The column indices and flags of columns.pxd.
def __getattr__(name: str) -> int: ...
