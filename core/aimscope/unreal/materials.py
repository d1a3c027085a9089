"""Reads materials: whether one is glass, and the colour of its thumbnail. Their graphs and textures are not read."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from aimscope.files.limits import NESTING
from aimscope.geometry.shapes import Color
from aimscope.geometry.transforms import Floats
from aimscope.unreal.objects import ObjectRef, Properties
from aimscope.unreal.package.faults import READ_FAULTS
from aimscope.unreal.package.package import Export

_WANTED = frozenset(("parent", "blendmode", "basepropertyoverrides", "boverride_blendmode"))
_SEE_THROUGH_MODES = ("blend_translucent", "blend_additive", "blend_modulate", "blend_alphacomposite")
"""A masked material is not among them: it would take its texture to tell a poster from leaves."""
_GAMMA = 2.4
_LEVELS = np.arange(256) / 255
_LIGHT_OF_A_LEVEL = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** _GAMMA)


class Material(NamedTuple):
    """What is known of a material or of an instance of one."""

    is_glass: bool = False
    packages: tuple[str, ...] = ()
    """Its own package and then its parents', as far as they could be read. Each may hold a thumbnail."""
    doubt: str = ""
    """Why it may be see-through although it counts as opaque, as the end of a sentence about it."""


def read_material(path: str, find: Callable[[str], Export]) -> Material:
    """Reads the material at `path` through its parents. `find` gives an object by its path.

    Where a parent cannot be read, the blend mode that its instance saved of it stands in. With none, it is opaque.
    """
    is_the_engines = path.lower().startswith("/engine/")
    packages: list[str] = []
    chosen_mode = ""
    inherited_mode = ""
    try:
        while path and len(packages) < NESTING.most:
            export = find(path)
            own = Properties(export.read_properties(_WANTED))
            packages.append(export.package.path)
            if export.class_name == "Material":
                inherited_mode = own.enum("blendmode")
                break
            overrides = own.struct("basepropertyoverrides")
            inherited_mode = overrides.enum("blendmode")
            if overrides.flag("boverride_blendmode") and not chosen_mode:
                chosen_mode = inherited_mode or "blend_opaque"
            path = own.path("parent")
    except READ_FAULTS:
        pass
    mode = chosen_mode or inherited_mode
    doubt = ""
    if mode == "blend_masked":
        doubt = "is masked"
    elif not (packages or is_the_engines):
        doubt = "could not be read"
    # Since Substrate, there are several modes that begin as "translucent" does.
    return Material(mode.startswith(_SEE_THROUGH_MODES), tuple(dict.fromkeys(packages)), doubt)


def material_path(value: object) -> str:
    """Returns the path of the material that a property's value names, or "" if it names none.

    An instance that a construction script made lies in its actor's file, and stands for the asset that it is of.
    """
    for _ in range(NESTING.most):
        if not isinstance(value, ObjectRef):
            break
        if value.target is None:
            return value.text
        try:
            value = value.target.properties.get("parent")
        except READ_FAULTS:
            break
    return ""


def override_materials(component: Properties) -> tuple[str, ...]:
    """Returns the material that a component puts in each slot of its mesh, or "" where it keeps the mesh's own."""
    listed = component.values.get("overridematerials") or component.values.get("materials")
    return tuple(map(material_path, listed)) if isinstance(listed, list) else ()


@lru_cache(maxsize=8)
def _disc(width: int, height: int) -> Image.Image:
    """Returns a mask of the disc in the middle of a picture, whose radius is a quarter of the width."""
    y, x = np.ogrid[:height, :width]
    squared_distances = (x - (width - 1) / 2) ** 2 + (y - (height - 1) / 2) ** 2
    return Image.fromarray(squared_distances <= max((width / 4) ** 2, squared_distances.min()))


def mean_light(thumbnail: Image.Image) -> Floats:
    """Returns the mean red, green and blue, in linear light, of the disc in the middle of a material's thumbnail."""
    counts = np.reshape(thumbnail.histogram(_disc(*thumbnail.size)), (3, 256))
    return np.asarray(counts @ _LIGHT_OF_A_LEVEL / counts[0].sum())


def thumbnail_color(thumbnail: Image.Image) -> Color:
    """Returns the colour that a material's thumbnail shows, as a screen takes it."""
    light = mean_light(thumbnail)
    red, green, blue = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / _GAMMA) - 0.055).tolist()
    return (red, green, blue, 1.0)
