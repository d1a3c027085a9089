"""Approved pictures, and the comparison that forgives a driver but not a changed decision."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from aimscope.bundled import SCENE_SUFFIX
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Screenshot
from aimscope.gameplay.simulation import Simulation
from aimscope.reading.atomic_write import write_inside
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_bytes
from aimscope.reading.limits import PICTURE_SIDES
from aimscope.reading.png_files import opened_png
from aimscope.reading.png_files import png_bytes as png_bytes

Painter = Callable[[Simulation, Screenshot], Image.Image]


class Tolerances(NamedTuple):
    """How much two pictures may differ and still count as the same."""

    edge_pixels: int = 1
    """How far an edge may move."""
    levels: int = 24
    """How far a channel may stray, of 255, from the range around the same place in the other picture."""
    patch_pixels: int = 9
    most_in_a_patch: int = 12
    """Pixels that may stray in any one square patch. The ball at the end of a ray alone has about 60."""


TOLERANCES = Tolerances()


def picture_folder(scene: Path) -> Path:
    """The folder of a scene's approved pictures."""
    name = scene.name[: -len(SCENE_SUFFIX)] if scene.name.casefold().endswith(SCENE_SUFFIX) else scene.stem
    return scene.with_name(f"{name}.pictures")


def _strays(pixels: np.ndarray, reference: np.ndarray) -> np.ndarray:
    from scipy import ndimage  # Slow to import, and most checks have no picture.

    around = (2 * TOLERANCES.edge_pixels + 1,) * 2 + (1,)
    low, high = ndimage.minimum_filter(reference, around), ndimage.maximum_filter(reference, around)
    return np.asarray(((pixels < low - TOLERANCES.levels) | (pixels > high + TOLERANCES.levels)).any(axis=2))


def changed_pixels(approved: Image.Image, new: Image.Image) -> np.ndarray:
    """Where two pictures of one size differ by more than a driver would make them."""
    from scipy import ndimage

    before, after = (np.asarray(picture.convert("RGB"), dtype=np.int16) for picture in (approved, new))
    strays = _strays(before, after) | _strays(after, before)
    crowding = ndimage.uniform_filter(strays.astype(float), TOLERANCES.patch_pixels, mode="constant")
    crowded = np.round(crowding * TOLERANCES.patch_pixels**2) > TOLERANCES.most_in_a_patch
    return np.asarray(strays & ndimage.maximum_filter(crowded, TOLERANCES.patch_pixels))


@dataclass(frozen=True)
class PictureFault:
    """A picture that has no approved one, or differs from it."""

    path: Path
    reason: str
    new: Image.Image
    approved: Image.Image | None = None
    difference: Image.Image | None = None

    def __str__(self) -> str:
        return f'screenshot "{self.path.stem}": {self.reason}. If the new one is right, approve it with --update.'

    def approve(self) -> None:
        write_inside(self.path, png_bytes(self.new))


def compare_picture(path: Path, new: Image.Image) -> PictureFault | None:
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        return PictureFault(path, f"there is no approved picture at {path}", new)
    try:
        with opened_png(path) as file:
            if max(file.size) > PICTURE_SIDES[-1]:
                return PictureFault(path, "the approved picture is {}x{}, which is too large".format(*file.size), new)
            approved = file.convert("RGB")
    except InputError:
        return PictureFault(path, f"{path} cannot be read as a PNG", new)
    if approved.size != new.size:
        sizes = "{}x{}, and the new one {}x{}".format(*approved.size, *new.size)
        return PictureFault(path, f"the approved picture is {sizes}", new, approved)
    changed = changed_pixels(approved, new)
    if not changed.any():
        return None
    marked = np.asarray(new.convert("L").convert("RGB")) // 3
    marked[changed] = (255, 60, 220)
    return PictureFault(path, f"{changed.sum()} pixels differ from {path}", new, approved, Image.fromarray(marked))


def copy_pictures(scene: Path, copy: Path) -> None:
    """Copies a scene's approved pictures, so that the checks of its copy still pass."""
    if picture_folder(scene).resolve() != picture_folder(copy).resolve():
        for picture in picture_folder(scene).glob("*.png"):
            if picture.is_file():
                write_inside(picture_folder(copy) / picture.name, read_bytes(picture))


def unused_picture_name(title: str, scenes: Iterable[Path], checks: Iterable[Check]) -> str:
    """A name for a new picture, made from a check's title."""
    taken = {path.stem.casefold() for scene in scenes for path in picture_folder(scene).glob("*.png")}
    taken |= {step.name.casefold() for check in checks for step in check.steps if isinstance(step, Screenshot)}
    stem = "-".join(re.findall(r"\w+", title.casefold()))[:60] or "picture"
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)
