"""A project's packages, and the results read from them. A result holds while the files behind it are unchanged."""

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

from aimscope.files.limits import NESTING
from aimscope.unreal.actors.classes import ClassInfo, read_class
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.package import Export, Package
from aimscope.unreal.package.tails import redirected_to
from aimscope.unreal.project.mounts import Mounts, Stamp, stamp_of
from aimscope.unreal.project.source_headers import SourceHeaders

T = TypeVar("T")

Sources: TypeAlias = tuple[tuple[str, Stamp], ...]
"""The packages that a result was read from, with their stamps at the time."""
_MOST_OPEN_PACKAGES = 8
_HEADERS = "headers"
"""Stands among the sources for all of the project's C++ headers. No package has such a path."""


class Result(NamedTuple):
    """A value, and the packages behind it."""

    sources: Sources
    value: Any


class PackageStore:
    """Finds objects by their paths, and notes which packages each piece of work asked for. One thread at a time."""

    def __init__(self, mounts: Mounts, redirects: dict[str, str]) -> None:
        self.mounts = mounts
        self.redirects = redirects
        self.results: dict[Hashable, Result] = {}
        """What the disk cache keeps."""
        self.is_dirty = False
        """Whether anything has been read that did not come from the disk cache."""
        self._stamps: dict[str, Stamp] = {}
        self._classes: dict[str, Result] = {}
        self._shared: dict[Sources, Sources] = {}
        """One copy of each distinct Sources, since thousands of results have the same."""
        self._asked_for: list[set[tuple[str, Stamp]]] = [set()]
        """For each piece of tracked work under way, outermost first, the packages that it has asked for."""
        self._open = lru_cache(maxsize=_MOST_OPEN_PACKAGES)(self._read_package)

    def forget_files(self, changed: Iterable[str]) -> None:
        """Forgets all stamps, classes and open packages, so that the disk is looked at again.

        Results read from the `changed` packages are dropped too, whatever their stamps say.
        """
        gone = {package.lower() for package in changed}
        self._stamps = {}
        self._classes = {}
        self._open.cache_clear()
        self.results = {
            key: result
            for key, result in self.results.items()
            if not any(package.lower() in gone for package, _ in result.sources)
        }

    @cached_property
    def _headers(self) -> SourceHeaders:
        return SourceHeaders(self.mounts.source_folders)

    def _parents_of(self, class_name: str) -> list[str]:
        """Returns a C++ class's ancestors, and counts the headers among the sources of the work under way."""
        self._asked_for[-1].add((_HEADERS, self._headers.stamp))
        return self._headers.parents_of(class_name)

    def _stamp(self, package: str) -> Stamp:
        """Returns the stamp that a package's file had when it was first asked for since `forget_files`."""
        if package == _HEADERS:
            return self._headers.stamp
        if package not in self._stamps:
            self._stamps[package] = stamp_of(self.mounts.file_of(package))
        return self._stamps[package]

    def stamps(self) -> dict[str, Stamp]:
        """Returns the remembered stamp of every package that has been asked for, by its path."""
        return dict(self._stamps)

    def are_current(self, sources: Sources) -> bool:
        """Returns whether every package in `sources` still has the stamp that is noted there.

        Stamps are remembered until `forget_files`, so this does not notice a change by itself.
        """
        return all(self._stamp(package) == stamp for package, stamp in sources)

    def _read_package(self, package: str) -> Package:
        if (file := self.mounts.file_of(package)) is None:
            raise PackageError("missing-file", "is not on disk")
        return Package.from_file(str(file), package)

    def renamed(self, path: str) -> str:
        """Returns the path of a class, an object or a package after the project's CoreRedirects have been applied."""
        if not self.redirects:
            return path
        path = self.redirects.get(path.lower(), path)
        package, dot, inner = path.partition(".")
        return self.redirects.get(package.lower(), package) + dot + inner

    def package(self, package: str) -> Package:
        """Opens a package by its path, and notes it as a source of the work under way. Raises one of READ_FAULTS."""
        self._asked_for[-1].add((package, self._stamp(package)))
        return self._open(package)

    def _object(self, path: str) -> Export:
        """Returns the object at exactly this path, which may be a redirector. Raises one of READ_FAULTS."""
        package, *inner = path.split(".")
        found = self.package(package).find(inner or [package.rpartition("/")[2]])
        if found is None:
            raise PackageError("missing-file", f"does not hold {inner[-1] if inner else package}")
        return found

    def find(self, path: str) -> Export:
        """Finds the object `/Dir/Name.Name`, or just `/Dir/Name`, through redirectors. Raises one of READ_FAULTS."""
        asked_for = path.partition(".")[0]
        for _ in range(NESTING.most):
            path = self.renamed(path)
            try:
                found = self._object(path)
            except READ_FAULTS as error:
                package = path.partition(".")[0]
                if package == asked_for:
                    raise
                fault = as_package_error(error)
                raise PackageError(fault.code, f"is redirected to {package}, which {fault.cause}", package) from None
            if found.class_name != "ObjectRedirector":
                return found
            if (target := redirected_to(found)) is None:
                raise PackageError("missing-file", "is a redirector to nothing")
            path = target.text
        raise PackageError("damaged-file", "is a redirector that leads round in a circle")

    def find_asset(self, package: str, classes: Collection[str]) -> Export | None:
        """Returns a package's first top-level object of one of the `classes`, through redirectors, or None.

        The object may have any name, since a file may have been renamed by hand. Raises one of READ_FAULTS.
        """
        package = self.renamed(package)
        top_level = self.package(package).exports_under(0)
        for export in top_level:
            if export.class_name in classes:
                return export
        for export in top_level:
            if export.class_name == "ObjectRedirector":
                moved = self.find(f"{package}.{export.name}")
                if moved.class_name in classes:
                    return moved
        return None

    def find_world(self, package: str) -> Export:
        """Returns the World object of a map's package, through redirectors. Raises one of READ_FAULTS."""
        if (found := self.find_asset(package, ("World",))) is None:
            raise PackageError("damaged-file", "holds no level")
        return found

    def tracked(self, work: Callable[[], T]) -> Result:
        """Runs `work`, and returns its value together with the packages that it asked this store for."""
        self._asked_for.append(set())
        try:
            value = work()
        finally:
            sources = tuple(sorted(self._asked_for.pop(), key=lambda source: source[0]))
        return Result(self._shared.setdefault(sources, sources), value)

    def class_info(self, path: str) -> ClassInfo:
        """Returns the ancestry and the defaults of the class at `path`, which are read once and kept.

        The packages behind the class count among the sources of the work under way.
        """
        if (known := self._classes.get(path)) is None:
            known = self.tracked(lambda: read_class(path, self.find, self.renamed, self._parents_of))
            self._classes[path] = known
        self._asked_for[-1].update(known.sources)
        info: ClassInfo = known.value
        return info

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """Returns the value kept under `key`, and first runs `work` for it if it is missing or its sources changed."""
        known = self.results.get(key)
        if known is None or not self.are_current(known.sources):
            known = self.tracked(work)
            self.results[key] = known
            self.is_dirty = True
        value: T = known.value
        return value
