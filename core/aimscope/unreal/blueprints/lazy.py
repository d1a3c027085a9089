"""A property that is worked out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Keeps a method's result as an attribute. It is `cached_property` without the lock, which Python 3.11 takes."""

    def __init__(self, method: Callable[[Any], T]) -> None:
        self._method = method
        self._name = method.__name__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:  # As when the class is inspected.
            raise AttributeError(self._name)
        value = instance.__dict__[self._name] = self._method(instance)
        return value
