"""Networks against numpy, and bit for bit against a slow twin in Python."""

import copy
import pickle
import random
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import pairwise, product
from pathlib import Path

import msgspec
import numpy as np
import pytest
from tampering import ROUNDS, damage_tree, damaged_bytes, opened, sealed

import glengine as ge
from glengine._ext.ai.network import allow_avx2
from glengine.ai import Network
from glengine.ai.file_format import HEADER

FIXTURE = Path(__file__).with_name("fixtures") / "format-1.network"
NUMPY = {
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "relu": lambda x: np.maximum(x, 0),
    "linear": lambda x: x,
}


def twin_tanh(x):
    y = min(max(x, -20.0), 20.0) / 8
    s = y * y
    p, q = y * (135135 + s * (17325 + s * (378 + s))), 135135 + s * (62370 + s * (3150 + s * 28))
    for _ in range(3):
        p, q = 2 * p * q, p * p + q * q
    return min(max(p / q, -1.0), 1.0)


TWIN = {
    "tanh": twin_tanh,
    "sigmoid": lambda x: 0.5 + 0.5 * twin_tanh(0.5 * x),
    "relu": lambda x: max(x, 0.0),
    "linear": lambda x: x,
}


def twin(layers, names, x, w):
    for (inputs, outputs), name in zip(pairwise(layers), names, strict=True):
        sums = w[inputs * outputs : (inputs + 1) * outputs]
        for i, j in product(range(inputs), range(outputs)):
            sums[j] += x[i] * w[i * outputs + j]
        x, w = [TWIN[name](each) for each in sums], w[(inputs + 1) * outputs :]
    return x


def with_numpy(layers, names, x, w):
    for (inputs, outputs), name in zip(pairwise(layers), names, strict=True):
        matrices, biases, w = np.split(w, [inputs * outputs, (inputs + 1) * outputs], axis=1)
        x = NUMPY[name](np.einsum("ni,nio->no", x, matrices.reshape(-1, inputs, outputs)) + biases)
    return x


def trained(seed=0):
    return Network([3, 5, 2], ge.Random(seed).uniform(-1, 1, 32), activation="relu")


@pytest.fixture(params=[True, False], ids=["wide", "narrow"])
def kernel(request):
    allow_avx2(request.param)
    yield
    allow_avx2(True)


@pytest.mark.parametrize("seed", range(32))
def test_random_networks_equal_numpy_and_the_twin(seed, kernel):
    draw = np.random.default_rng(seed)
    layers, count = draw.integers(1, 40, draw.integers(2, 6)).tolist(), draw.integers(1, 40)
    hidden, last = list(product(NUMPY, NUMPY))[seed % 16]
    names = [hidden] * (len(layers) - 2) + [last]
    network = Network(layers, activation=hidden, output=last)
    x, w = draw.normal(0, 2, (count, layers[0])), draw.normal(0, 0.4, (count, network.weight_count))
    outputs = network(x, w)
    assert np.allclose(outputs, with_numpy(layers, names, x, w), rtol=0, atol=1e-11)
    for row in {0, count // 2, count - 1}:
        assert outputs[row].tolist() == twin(layers, names, x[row].tolist(), w[row].tolist())
    for row in range(count):  # whatever else is in the batch
        alone = network(x[row], w[row]), network(x, w[row])[row], network(x[row], w)[row]
        assert {each.tobytes() for each in alone} == {outputs[row].tobytes()}


def test_the_widest_layers(kernel):
    draw, layers = np.random.default_rng(0), [300, 4096, 3, 4096]
    network = Network(layers)
    x, w = draw.normal(size=(3, 300)), draw.normal(0, 0.05, (3, network.weight_count))
    assert np.allclose(network(x, w), with_numpy(layers, ["tanh"] * 3, x, w), rtol=0, atol=1e-11)


def test_tanh_is_accurate_odd_and_bounded(kernel):
    x = np.r_[np.linspace(0, 25, 100_001), 10.0 ** np.arange(-300, 300), np.inf][:, None]
    tanh = Network([1, 1], [1, 0])
    assert np.allclose(tanh(x), np.tanh(x), rtol=1e-15, atol=0) and tanh(x).max() == 1
    assert np.array_equal(tanh(-x), -tanh(x))


def test_any_array_or_list_will_do():
    network, draw = trained(), np.random.default_rng(1)
    x, genes = draw.integers(-4, 4, (9, 3)).astype(float), draw.normal(size=(9, 50))
    expected = network(x, genes[:, 7:39].copy())
    unaligned = np.frombuffer(b"-" + x.tobytes(), offset=1).reshape(9, 3)
    forms = [x.astype(kind) for kind in ("i1", "f2", "f4", ">f8", "g")]
    for form in (*forms, x.tolist(), np.asfortranarray(x), unaligned, x[::-1].copy()[::-1]):
        assert np.array_equal(network(form, genes[:, 7:39]), expected)
    assert network(np.zeros((0, 3))).shape == (0, 2) and network((1, 2, 3)).shape == (2,)
    assert np.array_equal(network(np.broadcast_to(x[0], (4, 3))), [network(x[0])] * 4)


def test_its_own_weights_are_a_copy():
    network, weights = Network([1, 1], output="linear"), np.array([2.0, 1.0])
    assert network.weights is None and network.weight_count == 2 and network.layers == (1, 1)
    network.weights = weights
    weights[:] = 0
    assert network([3]) == 7
    with pytest.raises(ValueError, match="read-only"):
        network.weights[0] = 1


def test_threads_share_a_network_while_its_weights_change():
    network, x, stop = trained(), np.ones((5000, 3)), threading.Event()
    choices = [trained(seed) for seed in range(2)]
    allowed = {each(x).tobytes() for each in choices}

    def change():
        while not stop.wait(0.0001):
            network.weights = random.choice(choices).weights

    with ThreadPoolExecutor(3) as pool:
        pool.submit(change)
        try:
            assert set(pool.map(lambda _: network(x).tobytes(), range(100))) <= allowed
        finally:
            stop.set()


@pytest.mark.parametrize("name", NUMPY)
def test_a_nan_is_named_with_its_row(name, kernel):
    network = Network([3, 5, 2], activation=name, output=name)
    x, w = np.ones((40, 3)), np.ones((40, 32))
    w[37, 4] = np.nan
    with pytest.raises(ValueError, match="row 37 is not finite: weight 4 is nan"):
        network(x, w)
    x[20, 1] = np.nan
    with pytest.raises(ValueError, match="row 20 is not finite: input 1 is nan"):
        network(x, w)
    assert np.isfinite(network(x[:20], w[:20])).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Network(5), TypeError, "list of sizes"),
        (lambda: Network([5]), ValueError, "from 2 to 32 layers"),
        (lambda: Network([1] * 33), ValueError, "from 2 to 32 layers"),
        (lambda: Network([5, 0]), ValueError, "size must be from 1 to 4,096"),
        (lambda: Network([5, 2.5]), TypeError, "whole number"),
        (lambda: Network([4096] * 3), ValueError, "past the limit"),
        (lambda: Network([1, 1], activation="rellu"), ValueError, "did you mean 'relu'"),
        (lambda: Network([1, 1], [1, 2, 3]), ValueError, r"shape \(2,\), not \(3,\)"),
        (lambda: Network([1, 1], [1, np.inf]), ValueError, "weight 1 is inf"),
        (lambda: Network([1, 1])([1]), TypeError, "no weights"),
        (lambda: Network([1, 1]).save("unwritten"), ge.Error, "no weights"),
        (lambda: Network([1, 1], [1e300, 0], output="linear")([1e300]), ValueError, "overflow"),
        (lambda: Network.__new__(Network)([1]), TypeError, "not set up"),
        (lambda: trained().__init__([9, 9]), TypeError, "cannot change"),
        (lambda: trained()([1, 2]), ValueError, r"inputs must .* \(n, 3\), not \(2,\)"),
        (lambda: trained()(1.0), ValueError, r"not \(\)"),
        (lambda: trained()(np.ones((2, 2, 3))), ValueError, "inputs must have the shape"),
        (lambda: trained()([[1, 2, 3], [1]]), ValueError, "array of numbers"),
        (lambda: trained()([1, None, 3]), TypeError, "real numbers"),
        (lambda: trained()(np.ones(3, complex)), TypeError, "real numbers"),
        (lambda: trained()([1, 2, 3], np.ones(31)), ValueError, r"weights must .* \(n, 32\)"),
        (
            lambda: trained()(np.ones((2, 3)), np.ones((3, 32))),
            ValueError,
            "2 rows of inputs but 3",
        ),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_files_pickles_and_copies(tmp_path):
    network = trained()
    network.save(tmp_path / "a.network")
    assert (tmp_path / "a.network").read_bytes() == FIXTURE.read_bytes()
    copies = pickle.loads(pickle.dumps(network)), copy.copy(network), copy.deepcopy(network)
    for other in (Network.load(FIXTURE), *copies):
        assert repr(other) == "<Network [3, 5, 2], relu and tanh>"
        assert other([1, 2, 3]).tolist() == network([1, 2, 3]).tolist()


def test_a_damaged_file_is_refused(tmp_path):
    data, path = FIXTURE.read_bytes(), tmp_path / "a.network"
    for damaged, message in [
        (b"", "is empty"),
        (b"\x89PNG and so on, for a while", "not a network file"),
        (data[:11], "cut short"),
        (data[:-1], f"cut short: it has {len(data) - 1} of {len(data)} bytes"),
        (data + b"!", "corrupt"),
        (data[:-1] + b"!", "corrupt"),
        (data[:8] + b"\2" + data[9:], "format 2, from a newer glengine"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(ge.FileError, match=f"a.network .*{message}"):
            Network.load(path)
    with pytest.raises(ge.FileError, match="does not exist"):
        Network.load(tmp_path / "b.network")


def test_a_forged_file_is_refused_or_works(tmp_path):
    draw, path, whole = random.Random(1), tmp_path / "a.network", FIXTURE.read_bytes()
    for turn in range(600 * ROUNDS):
        damage_tree(tree := msgspec.msgpack.decode(whole[HEADER.size :]), draw)
        body = (
            msgspec.msgpack.encode(tree) if turn % 2 else damaged_bytes(whole[HEADER.size :], draw)
        )
        path.write_bytes(HEADER.pack(whole[:8], 1, len(body), zlib.crc32(body)) + body)
        with suppress(ge.FileError):
            network = Network.load(path)
            assert len(network.weights) == network.weight_count
            assert np.isfinite(network.weights).all()


class Bot(ge.Entity):
    brain: Network

    def on_spawn(self):
        self.brain = Network.load(FIXTURE)

    def update(self, dt):
        self.velocity = 90 * self.brain([self.x / 50, self.y / 50, 1])


class Arena(ge.Scene):
    """Space changes the bot's mind."""

    def start(self):
        self.input.bind_all({"p1_go": ["space"], "p2_go": ["space"]})
        self.bot, self._log = self.world.spawn(Bot), []

    def update(self, dt):
        if self.input.pressed("p1_go") or self.input.pressed("p2_go"):
            self.bot.brain.weights = self.world.random.uniform(-1, 1, 32)
        self.app.when_final(self._log.append, tuple(self.bot.position))


def test_a_snapshot_holds_a_network():
    world, other = ge.World(), ge.World()
    bot = world.spawn(Bot)
    data, before = world.snapshot(), world.checksum()
    bot.brain.weights = trained(5).weights
    assert world.checksum() != before
    world.restore(data)
    other.restore(bytes(bytearray(data)))
    for each in (world, other):
        assert each.checksum() == before
        each.step(30)
    assert world.checksum() == other.checksum() and bot.position != (0, 0)
    draw = random.Random(2)
    for _ in range(300 * ROUNDS):
        tree = opened(data)
        damage_tree(tree["things"], draw)
        with suppress(ge.SnapshotError):
            ge.World().restore(sealed(tree))


def test_it_runs_in_a_replay(tmp_path):
    with ge.App(Arena, headless=True, check=True, record=tmp_path / "a.replay") as app:
        app.step(20)
        app.input.press("space")
        app.step(20)
        expected = app.scene.world.checksum()
    with ge.App(Arena, headless=True, replay=tmp_path / "a.replay") as app:
        app.step(40)
        assert app.scene.world.checksum() == expected


def test_it_runs_in_a_match_with_rollbacks():
    matches = pytest.importorskip("matches")  # the emulated ARM Python lacks what it needs
    with ExitStack() as owned:
        table = matches.Table(owned, 2, **matches.BAD)
        table.play(Arena)
        table.run(300, random=random.Random(3))
        first, second = (app.scene._log for app in table.apps)
        count = min(len(first), len(second))
        assert count > 100 and first[:count] == second[:count]
        assert not np.array_equal(table.apps[0].scene.bot.brain.weights, trained().weights)


def test_a_misspelt_weights_warns_and_other_attributes_are_the_games_own():
    network = Network([1, 1])
    with pytest.warns(RuntimeWarning, match="'weight'.*weights"):
        network.weight = [1, 0]
    network.fitness = 3
    assert network.weights is None and network.fitness == 3
