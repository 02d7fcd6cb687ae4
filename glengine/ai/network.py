"""Small neural networks."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.files import PathLike, find_file, read_file
from glengine._core.kinds import Kind, Source, expect, kind_for
from glengine._core.validation import whole_number
from glengine._ext.ai.network import ACTIVATIONS, MAX_WIDTH, NativeNetwork, as_numbers, set_weights
from glengine.ai.file_format import FileFormat
from glengine.errors import Error, FileError, suggestion


class Stored(msgspec.Struct):
    layers: tuple[int, ...]
    activation: str
    output: str
    weights: bytes  # little-endian float64


NETWORK_FILE = FileFormat("network file", b"GLENNET\n", 1, Stored)


class Network(NativeNetwork):
    """A fully connected neural network, which gives the same bits on every CPU.

    `layers` has the number of inputs, of units in each hidden layer, and of outputs. `activation`
    is for the hidden layers, and `output` for the last: "tanh", "sigmoid", "relu" or "linear".

    Call it as `network(inputs)`, or as `network(inputs, weights)` to use other weights than its
    own. Each argument is one row, or an array with a row for each entity. The result is a row of
    outputs if both are single rows, and otherwise an (n, outputs) array. An output that is not
    finite raises ValueError.
    """

    def __init__(
        self,
        layers: Iterable[int],
        weights: ArrayLike | None = None,
        *,
        activation: str = "tanh",
        output: str = "tanh",
    ) -> None:
        if not isinstance(layers, Iterable):
            raise TypeError(f"layers must be a list of sizes, such as [8, 8, 2], not {layers!r}")
        sizes = tuple(whole_number(size, "a layer's size", 1, MAX_WIDTH) for size in layers)
        super().__init__(sizes, _number_of(activation, "activation"), _number_of(output, "output"))
        self._design = sizes, activation, output
        self._weights: bytes | None = None
        self.weights = weights

    @property
    def layers(self) -> tuple[int, ...]:
        """The sizes that it was made with."""
        return self._design[0]

    @property
    def weights(self) -> NDArray[np.float64] | None:
        """Its own weights, as a read-only array, or None. Assign to it to replace them.

        For each layer in turn, it has an (inputs, outputs) matrix row by row, and then the biases.
        """
        return None if self._weights is None else np.frombuffer(self._weights, np.float64)

    @weights.setter
    def weights(self, weights: ArrayLike | None) -> None:
        self._weights = None if weights is None else _checked(weights, self.weight_count)
        set_weights(self, self.weights)

    def save(self, path: PathLike) -> None:
        """Write its layers, activations and weights to a file. Raises FileError."""
        if self._weights is None:
            raise Error("this network has no weights to save: set its `weights` first")
        NETWORK_FILE.write(Path(path).absolute(), Stored(*self._design, self._weights))

    @staticmethod
    def load(path: PathLike) -> "Network":
        """Read a file that `save` wrote. Raises FileError.

        A relative path is looked for beside the calling file, then in the working directory.
        """
        found = find_file(path)
        stored = NETWORK_FILE.decode(found, read_file(found))
        try:
            return _network_of(*msgspec.structs.astuple(stored))
        except ValueError as error:
            raise FileError(f"{found} is corrupt: {error}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        is_new = not (name.startswith("_") or hasattr(self, name))
        if is_new and (hint := suggestion(name, ["weights"])) and type(self) is Network:
            warnings.warn(f"a network does not use {name!r}{hint}", RuntimeWarning, stacklevel=2)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        layers, activation, output = self._design
        return f"<Network {list(layers)}, {activation} and {output}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Network.__new__, (type(self),), vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        layers, activation, output = state["_design"]
        Network.__init__(self, layers, activation=activation, output=output)
        vars(self).update(state)
        set_weights(self, self.weights)


def _number_of(activation: str, name: str) -> int:
    if activation not in ACTIVATIONS:
        hint = suggestion(activation, ACTIVATIONS)
        raise ValueError(f"{name} must be one of {ACTIVATIONS}, not {activation!r:.40}{hint}")
    return ACTIVATIONS.index(activation)


def _checked(weights: ArrayLike, count: int) -> bytes:
    array = as_numbers(weights, "weights").astype(np.float64)
    if array.shape != (count,):
        raise ValueError(f"a network's own weights have the shape ({count},), not {array.shape}")
    if (bad := ~np.isfinite(array)).any():
        raise ValueError(f"weights must be finite, but weight {bad.argmax()} is {array[bad][0]}")
    return array.tobytes()


def _network_of(layers: Any, activation: Any, output: Any, weights: Any) -> Network:
    own = None if weights is None else np.frombuffer(expect(bytes, weights), np.float64)
    return Network(expect(tuple, layers), own, activation=activation, output=output)


@kind_for(Network)
class NetworkKind(Kind):
    name = "network"

    def read(self, thing: Network) -> Any:
        return *thing._design, thing._weights

    def write(self, thing: Network, state: Any) -> None:
        if thing._weights is not state[3]:
            thing._weights = state[3]
            set_weights(thing, thing.weights)

    def build(self, values: list[Any], source: Source) -> Any:
        return _network_of(*map(source.value, values))
