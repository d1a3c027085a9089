"""Data layers: which there are, which of them the game starts with, and which actors are in each."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aimscope.scene.gaps import Gap
from aimscope.unreal.actors.classes import file_gap
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.faults import READ_FAULTS, as_package_error
from aimscope.unreal.package.package import Export, Package
from aimscope.unreal.project.mounts import files_in
from aimscope.unreal.project.package_store import PackageStore

_LAYER_CLASSES = frozenset(
    (
        "DataLayer",
        "DeprecatedDataLayerInstance",
        "DataLayerInstanceWithAsset",
        "DataLayerInstancePrivate",
        "ExternalDataLayerInstance",
    )
)


class DataLayer(NamedTuple):
    """One layer as a map lists it."""

    object_name: str
    asset: str = ""
    """Empty before Unreal 5.1, where the layer itself has its label and its type."""
    label: str = ""
    is_runtime: bool | None = None
    """None if its asset says."""
    starts_active: bool = False
    parent: str = ""
    """The object name of the layer that it lies in."""


class Presence(NamedTuple):
    """Whether an actor is in the level, and the data layers that the game must first load for it."""

    is_included: bool = True
    streamed: tuple[str, ...] = ()


def _is_runtime(asset: Export) -> bool:
    """Returns whether a data layer's asset is of the kind that the game loads and unloads."""
    return asset.class_name == "ExternalDataLayerAsset" or Properties.of(asset).enum("datalayertype") == "runtime"


def _read_layer(layer: Export) -> DataLayer:
    """Reads one layer of a map. Whether it is a runtime layer stays unknown if its asset lies in another file."""
    own = Properties.of(layer)
    asset = own.ref("datalayerasset")
    parent = own.ref("parent")
    is_runtime = None
    if asset is None:
        is_runtime = own.flag("bisruntime") or own.enum("datalayertype") == "runtime"
    elif isinstance(asset.target, Export):  # A private layer holds its own asset.
        is_runtime = _is_runtime(asset.target)
    return DataLayer(
        object_name=layer.name,
        asset=asset.text if asset else "",
        label=own.text("datalayerlabel"),
        is_runtime=is_runtime,
        starts_active=own.enum("initialruntimestate") == "activated",
        parent=parent.path[-1] if parent else "",
    )


def read_layers(objects: Iterable[Export]) -> list[DataLayer]:
    """Reads the data layers among some objects, and ignores the other objects. Raises one of READ_FAULTS."""
    return [_read_layer(export) for export in objects if export.class_name in _LAYER_CLASSES]


def read_external_layers(folder: Path) -> list[DataLayer]:
    """Reads the data layers that are saved below `folder` in files of their own, as Unreal can do since 5.4."""
    layers = []
    for file, _ in files_in(folder, ".uasset"):
        # Most of these files are the Outliner's folders. A layer that is not found counts as not loaded.
        with suppress(*READ_FAULTS):
            package = Package.from_file(file, "")
            count, _ = package.summary.exports
            layers += read_layers(package.export(index) for index in range(1, count + 1))
    return layers


def layers_of(actor: Properties) -> tuple[str, ...]:
    """Returns the keys of the data layers that an actor is in: asset paths, or object names in older maps."""
    assets = [asset.text for asset in actor.items("datalayerassets", ObjectRef)]
    names = [layer.text("name") for layer in actor.structs("datalayers")]
    keys = (*assets, *names, actor.path("externaldatalayerasset"))
    return tuple(key for key in keys if key)


class DataLayers:
    """The data layers of one level.

    `switched_off` has the labels, in lower case, of those that are left out. A layer's keys are its object name and its
    asset's path.
    """

    def __init__(self, switched_off: Collection[str], store: PackageStore) -> None:
        self._switched_off = switched_off
        self._store = store
        self._by_key: dict[str, DataLayer] = {}
        self._presences: dict[tuple[str, ...], Presence] = {}
        self.gaps: list[Gap] = []

    def add(self, layers: Iterable[DataLayer]) -> None:
        """Adds layers, reading their assets where needed. A layer that is known already stays as it is."""
        for listed in layers:
            layer = self._completed(listed)
            for key in (layer.object_name, layer.asset):
                if key:
                    self._by_key.setdefault(key.lower(), layer)

    def knows(self, key: str) -> bool:
        """Returns whether a layer with this object name or asset path has been added."""
        return key.lower() in self._by_key

    @property
    def switches(self) -> dict[str, bool]:
        """Returns whether each runtime layer is switched on, by its label and in the labels' order."""
        labels = sorted({layer.label for layer in self._by_key.values() if layer.is_runtime})
        return {label: self._is_on(label) for label in labels}

    def _is_on(self, label: str) -> bool:
        return label.lower() not in self._switched_off

    def _completed(self, layer: DataLayer) -> DataLayer:
        """Returns the layer with its label and `is_runtime` filled in. An asset that cannot be read adds a gap."""
        label = layer.label or layer.asset.rpartition(".")[2] or layer.object_name
        if layer.is_runtime is not None:
            return layer._replace(label=label)
        try:
            is_runtime = self._store.cached(("layer", layer.asset), lambda: _is_runtime(self._store.find(layer.asset)))
        except READ_FAULTS as error:
            gap = file_gap(layer.asset, as_package_error(error), "it is taken to be a runtime data layer")
            # Its actors are all there, and what rests on them gets the caveat for a streamed part.
            self.gaps.append(gap._replace(changes_answers=False, unread=""))
            is_runtime = True
        return layer._replace(label=label, is_runtime=is_runtime)

    def _with_parents(self, layer: DataLayer | None) -> Iterator[DataLayer]:
        """Yields the runtime layers among a layer and those above it, innermost first."""
        seen = set()
        while layer and layer not in seen:
            seen.add(layer)
            if layer.is_runtime:
                yield layer
            layer = self._by_key.get(layer.parent.lower())

    def _find_presence(self, keys: tuple[str, ...]) -> Presence:
        """Works out what `presence` returns, and first adds each asset among the keys that is not yet a layer."""
        # Nothing says how the game starts a layer that the map does not list.
        self.add(DataLayer("", key) for key in keys if key.startswith("/") and not self.knows(key))
        listed = (self._by_key.get(key.lower()) for key in keys)
        chains = [list(self._with_parents(layer)) for layer in listed if layer and layer.is_runtime]
        if not chains:
            return Presence()
        included = [chain for chain in chains if all(self._is_on(layer.label) for layer in chain)]
        for chain in included:
            if all(layer.starts_active for layer in chain):
                return Presence()
        return Presence(bool(included), tuple(chain[0].label for chain in included))

    def presence(self, keys: tuple[str, ...]) -> Presence:
        """Returns whether an actor in the layers with these keys is included, and which layers must load for it.

        As in Unreal, one active runtime layer is enough.
        """
        if keys not in self._presences:
            self._presences[keys] = self._find_presence(keys)
        return self._presences[keys]
