"""A rewritten routine does what CPython's own coroutine does."""

import importlib.util
from random import Random

import pytest

import glengine as ge
from glengine.scripts.frame import frame_of


class Ask:
    """Awaited under CPython, it yields its question."""

    def __init__(self, question):
        self.question = question

    def __await__(self):
        return (yield self)


def natively(coroutine, log):
    value = None
    try:
        while True:
            log.append(("asks", coroutine.send(value).question))
            value = len(log) % 3
    except StopIteration as stop:
        return stop.value


def rewritten(coroutine, log):
    frame, value = frame_of(coroutine), None
    while True:
        outcome = frame.run(value, None)
        if not frame.stop:
            return outcome
        log.append(("asks", outcome.question))
        value = len(log) % 3


def outcomes(function, *arguments):
    found = []
    for run in (natively, rewritten):
        log = []
        try:
            log.append(run(function(*arguments, log), log))
        except ZeroDivisionError:
            log.append("raised")
        found.append(log)
    return found


def load(tmp_path, source, name="game"):
    (path := tmp_path / f"{name}.py").write_text(source)
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    module.Ask = Ask
    spec.loader.exec_module(module)
    return module


def random_value(random, depth=0):
    number = random.randrange(100)
    forms = ["x", "y", f"note({number})", f"(await Ask({number}))", f"(await Ask({number}))"]
    if depth < 2:
        a, b, c = (random_value(random, depth + 1) for _ in range(3))
        forms += [f"({a} + {b})", f"({a} and {b} or {c})", f"({a} if {b} else {c})"]
        forms += [
            f"max({a}, *[{b}], key=abs)",
            f"len({{{a}: {b}, 1: f'{{{c}}}'}})".replace("f'{{", "f'{ {") if "f'" not in c else a,
        ]
    return random.choice(forms)


def random_block(random, depth, in_loop):
    lines = []
    for _ in range(random.randint(1, 3)):
        value = random_value(random)

        def inner(loop=in_loop):
            return ["  " + line for line in random_block(random, depth + 1, loop)]

        match random.randrange(11 if depth < 3 else 4):
            case 0 | 1:
                lines.append(f"{random.choice(('x =', 'y +=', 'x: int ='))} {value}")
            case 2:
                lines.append(f"note({value})")
            case 3:
                leave = random.choice(["return x", "1 / 0", *["break", "continue"] * 2 * in_loop])
                lines.append(f"if {value} == 2: {leave}")
            case 4 | 5:
                lines += [f"if {value}:", *inner(), f"elif {random_value(random)}:", *inner()]
            case 6:
                items = random.choice(("range({} % 3)", "[1, {}]", "iter((2, {}))")).format(value)
                lines += [f"for y in {items}:", *inner(True), "else:", *inner()]
            case 7:
                lines += [f"while note(0) >= 0 and len(log) < 60 and {value}:", *inner(True)]
            case 8:
                lines += [
                    "try:",
                    *inner(),
                    "except ZeroDivisionError:",
                    "  note(-1)",
                    "else:",
                    *inner(),
                ]
            case 9:
                lines += ["try:", *inner(), "finally:", "  note(-2)"]
            case 10:
                lines += [f"match {value}:", " case 0:", *inner(), " case x if x > 1:", *inner()]
    return lines


@pytest.mark.parametrize("seed", range(4))
def test_random_programs(tmp_path, seed):
    random, asked = Random(seed), 0
    head = "(log):\n  x = y = 1\n  def note(n): log.append(n); return n % 3\n"
    bodies = ("".join(f"  {line}\n" for line in random_block(random, 0, False)) for _ in range(40))
    module = load(
        tmp_path,
        "".join(f"async def f{n}{head}{body}  return x, y\n" for n, body in enumerate(bodies)),
    )
    for number in range(40):
        native, ours = outcomes(getattr(module, f"f{number}"))
        assert native == ours, number
        asked += len(native)
    assert asked > 200


def test_methods_closures_and_lists_that_change():
    class Base:
        def greet(self):
            return "hello"

    outer = 5

    class Guard(Base):
        __secret = 7

        async def talk(self, log, *rest, times=2):
            items = [1]
            for item in items:
                if item < times + await Ask(super().greet()):
                    items.append(item + 1)
            scaled = [each * outer for each in items]
            return self.__secret, scaled, (lambda: items)(), rest

    native, ours = outcomes(Guard().talk)
    assert native == ours and len(ours[-1][1]) > 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("with open('a'): await Ask(1)", "line 2: a script cannot await inside `with`"),
        ("try: pass\n finally: await Ask(1)", "inside `except` or `finally`"),
        ("return [await Ask(n) for n in (1, 2)]", "in a comprehension"),
        ("assert await Ask(1)", "assign the result first"),
        ("x = {}; x[await Ask(1)] = 2", "on the left of an assignment"),
        ("async for x in Ask(1): pass", "this kind of statement"),
    ],
)
def test_what_cannot_be_saved_is_refused_by_its_line(tmp_path, body, message):
    with pytest.raises(ge.Error, match=message):
        ge.World().run_script(load(tmp_path, f"async def f():\n {body}\n").f())


def test_it_needs_its_source(tmp_path):
    names, module = {}, load(tmp_path, "async def g(): pass\n")
    exec("async def f(): pass", names)
    with pytest.raises(ge.Error, match="cannot be read"):
        frame_of(names["f"]())
    (tmp_path / "game.py").write_text("\n\nasync def g(): pass\n")
    with pytest.raises(ge.Error, match="has changed since the game started"):
        frame_of(module.g())
