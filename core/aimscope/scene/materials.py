"""Which material covers which triangles of a geometry. Only glass is content: all else here just colours a picture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aimscope.geometry.meshes import Mesh, simplified
from aimscope.geometry.shapes import Color

GLASS: Color = (0.6, 0.8, 1.0, 0.2)
"""The colour of each shape whose material is see-through, whichever material that is."""


class SectionedMesh(NamedTuple):
    """A mesh with the material slot of each of its triangles."""

    mesh: Mesh
    face_slots: np.ndarray

    def part(self, is_kept: np.ndarray) -> "SectionedMesh":
        """Returns the triangles that a mask keeps, as a mesh of their own."""
        used, faces = np.unique(self.mesh.faces[is_kept], return_inverse=True)
        mesh = Mesh(self.mesh.vertices[used].astype(np.float32), faces.reshape(-1, 3).astype(np.int32))
        return SectionedMesh(mesh, self.face_slots[is_kept])

    def simplified(self, cells: int) -> "SectionedMesh":
        """Returns a coarser mesh for drawing, with `cells` along each axis, whose triangles keep their slots."""
        vertices = self.mesh.vertices
        faces = self.mesh.faces
        parts = {}
        for slot in np.unique(self.face_slots).tolist():
            # With all the vertices, each section is merged on the same grid, and so they still meet.
            section = Mesh(vertices, faces[self.face_slots == slot])
            coarse = simplified(section, cells)
            if coarse is not section:
                parts[slot] = coarse
        if not parts:
            return self
        merged = next(iter(parts.values())).vertices.astype(np.float32)
        mesh = Mesh(merged, np.concatenate([part.faces for part in parts.values()]).astype(np.int32))
        slots = np.array(list(parts), self.face_slots.dtype)
        return SectionedMesh(mesh, np.repeat(slots, [part.face_count for part in parts.values()]))


@dataclass(frozen=True, eq=False, slots=True)
class Materials:
    """The materials of a geometry's visual shapes."""

    paths: tuple[str, ...] = ()
    """The material in each slot, or "" for an empty one."""
    sectioned: tuple[SectionedMesh, ...] = ()
    """The meshes that use any slot but the first. Every other shape has the first slot all over."""
    has_sections: bool = True
    """False if the mesh's triangles were not read, so that it is not known which slot is where."""

    def sections_of(self, mesh: Mesh | None) -> SectionedMesh | None:
        """Returns that very mesh with its triangles' slots, or None if it has the first slot all over."""
        return next((sections for sections in self.sectioned if sections.mesh is mesh), None)

    def is_like(self, other: "Materials") -> bool:
        """Tells whether another reading of the same triangles gives each the same material."""
        if self.paths != other.paths or len(self.sectioned) != len(other.sectioned):
            return False
        pairs = zip(self.sectioned, other.sectioned, strict=True)
        return all(own is theirs or np.array_equal(own.face_slots, theirs.face_slots) for own, theirs in pairs)


NO_MATERIALS = Materials()
