"""Actions that read, parse or store files first, so that their transaction is short."""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

from common.files import new_files

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class SlowAction(Generic[Arguments, Result]):
    """Decorates a function that does the slow part and returns what commits it. A call does both."""

    def __init__(self, prepare: Callable[Arguments, Callable[[], Result]]) -> None:
        self.prepare = prepare

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with new_files():
            return self.prepare(*args, **kwargs)()
