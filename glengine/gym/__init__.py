"""Games as Gymnasium environments. It needs `pip install glengine[gym]`."""

from importlib.util import find_spec

if find_spec("gymnasium") is None:
    raise ModuleNotFoundError(
        'glengine.gym needs Gymnasium: pip install "glengine[gym]"', name="gymnasium"
    )

from glengine.gym.environments import Env, VectorEnv

__all__ = ["Env", "VectorEnv"]
