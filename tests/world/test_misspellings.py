"""A name that is nearly a built-in field's warns once, and keeps its effect."""

import pytest

import glengine as ge

SLIPS = {
    "velocty": "velocity", "restitusion": "restitution", "colour": "color", "angel": "angle",
    "positoin": "position", "angularVelocity": "angular_velocity", "Friction": "friction",
    "gravity_scal": "gravity_scale", "visibile": "visible", "life_time": "lifetime",
}  # fmt: skip
OWN = "player shade images angle2 animation_type last_position COLOR _colour sale potion"


@pytest.mark.parametrize(("name", "meant"), SLIPS.items())
def test_a_default_warns(name, meant):
    with pytest.warns(UserWarning, match=f"Ball.{name} is not a field.*did you mean '{meant}'"):
        ball = type("Ball", (ge.Entity,), {name: 5})
    assert getattr(ge.World().spawn(ball), name) == 5


@pytest.mark.parametrize(("name", "meant"), SLIPS.items())
def test_an_assignment_warns_once_at_its_line(name, meant):
    world = ge.World()
    balls = world.spawn_many(type("Ball", (ge.Entity,), {}), 3)
    with pytest.warns(UserWarning, match=f"did you mean '{meant}'") as caught:
        for ball in balls:
            setattr(ball, name, 5)
    assert [each.filename for each in caught] == [__file__]
    assert [getattr(ball, name) for ball in balls] == [5] * 3


@pytest.mark.parametrize("name", OWN.split())
def test_a_games_own_name_is_left_alone(name):
    world = ge.World()
    entity = world.spawn(type("Thing", (ge.Entity,), {}))
    setattr(entity, name, 1)
    assert getattr(entity, name) == 1
    assert getattr(world.spawn(type("Other", (ge.Entity,), {name: 2})), name) == 2


def test_an_annotation_or_a_method_says_that_it_is_meant():
    class Saint(ge.Entity):
        angel: str
        colour: str = "gold"

        def visibile(self):
            return True

    class Pale(Saint):
        colour = "white"

    saint = ge.World().spawn(Pale)
    saint.angel = saint.colour = "x"
    assert vars(saint) == {"angel": "x", "colour": "x"}


def test_a_class_with_few_assignments_is_watched_for_ever():
    class Drifter(ge.Entity):
        def update(self, dt):
            self.x += 1

    world = ge.World()
    drifters = world.spawn_many(Drifter, 50)
    world.step(800)
    with pytest.warns(UserWarning, match="velocity"):
        drifters[0].velocty = 1


def test_a_busy_class_goes_back_to_pythons_own_assignment_until_the_next_world():
    class Mote(ge.Entity):
        def update(self, dt):
            self.x += 1

    world = ge.World()
    world.spawn(ge.Entity)
    motes = world.spawn_many(Mote, 10_000)
    world.step(3)
    assert Mote.__setattr__ is object.__setattr__ and {mote.x for mote in motes} == {3}
    with pytest.warns(UserWarning, match="velocity"):
        ge.World().spawn(Mote).velocty = 1


def test_a_games_own_setattr_still_works():
    calls = []

    class Before:
        def __setattr__(self, name, value):
            calls.append("before")
            super().__setattr__(name, value)

    class After:
        def __setattr__(self, name, value):
            calls.append("after")
            object.__setattr__(self, name, value)

    class Base(ge.Entity):
        pass

    class Both(Before, Base, After):
        pass

    world = ge.World()
    plain, both = world.spawn(Base), world.spawn(Both)
    both.angle = 3
    object.__setattr__(plain, "angle", 4)
    plain.note = 1
    del plain.note
    assert (calls, both.angle, plain.angle, vars(plain)) == (["before", "after"], 3, 4, {})
