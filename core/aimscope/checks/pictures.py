"""Approved pictures, and the comparison that forgives a driver but not a changed decision."""

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from aimscope.bundled import SCENE_SUFFIX
from aimscope.checks.read_checks import Check
from aimscope.checks.steps import Screenshot
from aimscope.gameplay.simulation import Simulation
from aimscope.overlay.looks import LOOKS, NEWEST_LOOK
from aimscope.overlay.marks import NOT_TODAY, Box
from aimscope.reading.atomic_write import write_inside
from aimscope.reading.diagnostics import InputError
from aimscope.reading.files import read_bytes
from aimscope.reading.limits import PICTURE_SIDES
from aimscope.reading.nodes import Node, match_name
from aimscope.reading.png_files import opened_png
from aimscope.reading.png_files import png_bytes as png_bytes
from aimscope.reading.values import to_text
from aimscope.reading.windows_files import exists
from aimscope.scene.model import Scene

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
_LOOK_CHUNK = "aimscope-look"
_BADGE_MARGIN, _BADGE_HEIGHT, _BADGE_CORNER = 8, 20, 5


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
    """In the newest look, as it would be approved."""
    approved: Image.Image | None = None
    difference: Image.Image | None = None

    def __str__(self) -> str:
        return f'screenshot "{self.path.stem}": {self.reason}. If the new one is right, approve it with --update.'

    def approve(self) -> None:
        chunks = PngInfo()
        chunks.add_text(_LOOK_CHUNK, str(NEWEST_LOOK))
        write_inside(self.path, png_bytes(self.new, pnginfo=chunks))


def _badge_in(picture: Image.Image) -> Box | None:
    """Where it has the badge "Not today's game", found by the lower edge of its frame."""
    bottom, start = picture.height - _BADGE_MARGIN, _BADGE_MARGIN + _BADGE_CORNER
    edge = np.asarray(picture, dtype=np.int16)[bottom - 1, start:]
    length = int(np.argmin(np.append((np.abs(edge - np.multiply(NOT_TODAY[:3], 255)) <= 6).all(axis=1), False)))
    right = start + length + _BADGE_CORNER
    return (_BADGE_MARGIN, bottom - _BADGE_HEIGHT, right, bottom) if length >= _BADGE_HEIGHT else None


def _difference(approved: Image.Image, new: Image.Image, badge: Box | None) -> np.ndarray:
    if badge:
        left, top, right, bottom = badge
        new, box = new.copy(), (left - 2, top - 2, right + 2, bottom + 2)
        new.paste(approved.crop(box), box)
    return changed_pixels(approved, new)


def compare_picture(
    path: Path, step: Screenshot, paint: Callable[[Screenshot], Image.Image], packed: bytes | None = None
) -> PictureFault | None:
    """Compares in the look that the picture was approved in. `packed` stands in where there is no such file."""
    step = replace(step, badge=None)
    if exists(path):
        packed = None
    elif packed is None:
        return PictureFault(path, f"there is no approved picture at {path}", paint(step))
    try:
        with opened_png(path, packed) as file:
            size, marked = file.size, file.info.get(_LOOK_CHUNK)
            approved = file.convert("RGB") if max(size) <= PICTURE_SIDES[-1] else None
    except InputError:
        return PictureFault(path, f"{path} cannot be read as a PNG", paint(step))
    if approved is None:
        return PictureFault(path, "the approved picture is {}x{}, which is too large".format(*size), paint(step))
    if size != step.size:
        sizes = "{}x{}, and the new one {}x{}".format(*size, *step.size)
        return PictureFault(path, f"the approved picture is {sizes}", paint(step), approved)
    # The first look left no mark in the file, and a PNG optimiser strips that of a later one.
    looks, badge, tries = [each for each in LOOKS if str(each) == marked] or LOOKS, _badge_in(approved), []
    for look in looks:
        new = paint(replace(step, look=look, badge=badge))
        if not (changed := _difference(approved, new, badge)).any():
            return None
        tries.append((changed, new, look))
    changed, new, look = min(tries, key=lambda each: each[0].sum())
    shown = np.asarray(new.convert("L").convert("RGB")) // 3
    shown[changed] = (255, 60, 220)
    newest = new if (look, badge) == (NEWEST_LOOK, None) else paint(step)
    return PictureFault(path, f"{changed.sum()} pixels differ from {path}", newest, approved, Image.fromarray(shown))


def packed_picture(scene: Scene, name: str) -> bytes | None:
    """An approved picture that the scene's own file holds. Raises InputError."""
    key = match_name("pictures", scene.written or {})
    if key is None or scene.written[key] is None:
        return None
    listed = Node(scene.written, scene.source).child(key)
    found = match_name(name, listed.written_keys())
    return listed.child(found).read(_to_png) if found else None


def _to_png(value: object) -> bytes:
    try:
        return base64.b64decode(to_text(value))
    except ValueError:
        raise ValueError("This is not a picture in Base64. Remove it, and approve the picture again.") from None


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
