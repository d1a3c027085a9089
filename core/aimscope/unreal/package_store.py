"""A project's packages, and the results read from them. A result holds while the files behind it are unchanged."""

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

from aimscope.reading.limits import NESTING
from aimscope.unreal.classes import ClassInfo, read_class
from aimscope.unreal.mounts import Mounts, Stamp, stamp_of
from aimscope.unreal.package.faults import PackageError
from aimscope.unreal.package.package import Export, Package
from aimscope.unreal.package.tails import redirected_to

T = TypeVar("T")

Sources: TypeAlias = tuple[tuple[str, Stamp], ...]
"""The packages that a result was read from, with their stamps at the time."""


class Result(NamedTuple):
    """A value, and the packages behind it."""

    sources: Sources
    value: Any


class PackageStore:
    """Finds objects by their paths, and notes which packages each piece of work asked for. One thread at a time."""

    def __init__(self, mounts: Mounts, redirects: dict[str, str]) -> None:
        self.mounts, self._redirects = mounts, redirects
        self.results: dict[Hashable, Result] = {}
        """What the disk cache keeps."""
        self.is_dirty = False
        self._stamps: dict[str, Stamp] = {}
        self._classes: dict[str, Result] = {}
        self._shared: dict[Sources, Sources] = {}
        self._asked_for: list[set[tuple[str, Stamp]]] = [set()]
        self._open = lru_cache(maxsize=8)(self._read_package)

    def forget_files(self, changed: Iterable[str]) -> None:
        """The disk is looked at again. Results from the `changed` packages go, whatever their stamps say."""
        self._stamps, self._classes, gone = {}, {}, {name.lower() for name in changed}
        self._open.cache_clear()
        self.results = {
            key: each for key, each in self.results.items() if not any(name.lower() in gone for name, _ in each.sources)
        }

    def _stamp(self, package: str) -> Stamp:
        if package not in self._stamps:
            self._stamps[package] = stamp_of(self.mounts.file_of(package))
        return self._stamps[package]

    def stamps(self) -> dict[str, Stamp]:
        """Of every package that has been asked for."""
        return dict(self._stamps)

    def are_current(self, sources: Sources) -> bool:
        return all(self._stamp(package) == stamp for package, stamp in sources)

    def _read_package(self, package: str) -> Package:
        if (file := self.mounts.file_of(package)) is None:
            raise PackageError("missing-file", "is not on disk")
        return Package.from_file(str(file), package)

    def renamed(self, path: str) -> str:
        """By the project's CoreRedirects."""
        if not self._redirects:
            return path
        package, dot, inner = (path := self._redirects.get(path.lower(), path)).partition(".")
        return self._redirects.get(package.lower(), package) + dot + inner

    def package(self, package: str) -> Package:
        self._asked_for[-1].add((package, self._stamp(package)))
        return self._open(package)

    def find(self, path: str) -> Export:
        """`/Dir/Name.Name`, or just `/Dir/Name`. It follows redirectors. Raises one of READ_FAULTS."""
        for _ in range(NESTING.most):
            name, *inner = self.renamed(path).split(".")
            if (found := self.package(name).find(inner or [name.rpartition("/")[2]])) is None:
                raise PackageError("missing-file", f"does not hold {(inner or [name])[-1]}")
            if found.class_name != "ObjectRedirector":
                return found
            if (target := redirected_to(found)) is None:
                raise PackageError("missing-file", "is a redirector to nothing")
            path = target.text
        raise PackageError("damaged-file", "is a redirector that leads round in a circle")

    def find_asset(self, package: str, classes: Collection[str]) -> Export | None:
        """The top-level object of one of those classes, whatever it is named: a file may have been renamed by hand."""
        top = self.package(package := self.renamed(package)).exports_under(0)
        if found := next((each for each in top if each.class_name in classes), None):
            return found
        moved = (self.find(f"{package}.{each.name}") for each in top if each.class_name == "ObjectRedirector")
        return next((each for each in moved if each.class_name in classes), None)

    def find_world(self, package: str) -> Export:
        if (found := self.find_asset(package, ("World",))) is None:
            raise PackageError("damaged-file", "holds no level")
        return found

    def tracked(self, work: Callable[[], T]) -> Result:
        self._asked_for.append(set())
        try:
            value = work()
        finally:
            sources = tuple(sorted(self._asked_for.pop(), key=lambda source: source[0]))
        return Result(self._shared.setdefault(sources, sources), value)

    def class_info(self, path: str) -> ClassInfo:
        if (known := self._classes.get(path)) is None:
            known = self._classes[path] = self.tracked(lambda: read_class(path, self.find, self.renamed))
        self._asked_for[-1].update(known.sources)
        info: ClassInfo = known.value
        return info

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        if (known := self.results.get(key)) is None or not self.are_current(known.sources):
            known = self.results[key] = self.tracked(work)
            self.is_dirty = True
        value: T = known.value
        return value
