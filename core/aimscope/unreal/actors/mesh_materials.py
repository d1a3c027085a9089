"""Gives a mesh its materials, and makes its glass a see-through shape of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from aimscope.geometry.shapes import Shape
from aimscope.scene.actors import Geometry
from aimscope.scene.materials import GLASS, SectionedMesh
from aimscope.unreal.materials import material_path
from aimscope.unreal.objects import Properties

_LAST_SLOT = 255


def _listed(properties: Properties, key: str) -> list[object]:
    """Returns the items of a list property. One that cannot be read is empty, since no mesh is lost for its colour."""
    value = properties.values.get(key)
    return value if isinstance(value, list) else []


def slot_materials(mesh: Properties) -> tuple[str, ...]:
    """Returns the path of the material in each slot of a static mesh, or "" for an empty slot."""
    slots = _listed(mesh, "staticmaterials")
    values = [slot.get("materialinterface") if isinstance(slot, dict) else None for slot in slots]
    return tuple(map(material_path, values or _listed(mesh, "materials")))


def face_slots(mesh: Properties, groups: np.ndarray) -> np.ndarray:
    """Returns the material slot of each triangle of a static mesh, given the polygon group of each."""
    used, sections = np.unique(groups, return_inverse=True)
    slots = np.arange(len(used))
    section_info = mesh.values.get("sectioninfomap")
    for entry in _listed(Properties(section_info if isinstance(section_info, dict) else {}), "map"):
        assert isinstance(entry, dict)
        slot = entry.get("materialindex", 0)
        # The keys of the coarser levels of detail begin at 65,536.
        if entry["key"] < len(slots) and isinstance(slot, int):
            slots[entry["key"]] = min(max(slot, 0), _LAST_SLOT)
    return np.asarray(slots.clip(max=_LAST_SLOT).astype(np.uint8)[sections])


def _glazed(
    shape: Shape, sections: SectionedMesh | None, glass_slots: list[int]
) -> list[tuple[Shape, SectionedMesh | None]]:
    """Returns a visual shape as its opaque part and its glass, or as one of them, each with its triangles' slots."""
    if shape.color not in (None, GLASS):
        return [(shape, sections)]
    is_glass = np.isin(sections.face_slots if sections else 0, glass_slots)
    if sections is None or is_glass.all() or not is_glass.any():
        return [(replace(shape, color=GLASS if is_glass.all() else None), sections)]
    opaque = sections.part(~is_glass)
    glass = sections.part(is_glass)
    return [
        (replace(shape, mesh=opaque.mesh, color=None), opaque),
        (replace(shape, mesh=glass.mesh, color=GLASS, double_sided=True), glass),
    ]


def with_materials(geometry: Geometry, overrides: Sequence[str], is_glass: Callable[[str], bool]) -> Geometry:
    """Returns a mesh's geometry with `overrides` over its own materials, and with each section of glass see-through.

    Its collision stays as it is. `is_glass` says of a material's path whether it is glass. A mesh whose sections are
    not known is glass only if all its materials are.
    """
    own = geometry.materials
    paths = tuple(override or path for override, path in zip_longest(overrides, own.paths, fillvalue=""))
    glass_slots = [slot for slot, path in enumerate(paths) if path and is_glass(path)]
    if not own.has_sections and len(glass_slots) < len(paths):
        glass_slots = []
    has_glass = bool(glass_slots) or any(shape.color == GLASS for shape in geometry.visual)
    if geometry.unseen or not has_glass:
        return geometry if paths == own.paths else replace(geometry, materials=replace(own, paths=paths))
    parts = [part for shape in geometry.visual for part in _glazed(shape, own.sections_of(shape.mesh), glass_slots)]
    materials = replace(own, paths=paths, sectioned=tuple(sections for _, sections in parts if sections))
    return replace(geometry, visual=tuple(shape for shape, _ in parts), materials=materials)
