"""Static and skeletal meshes of a project: their bounds, their collision, their looks and their sockets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from aimscope.geometry.meshes import Mesh, simplified
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, ONE, Transform, as_vec3, compose
from aimscope.scene.actors import Geometry
from aimscope.scene.gaps import Gap
from aimscope.unreal.body_setup import SimpleCollision, read_simple_collision
from aimscope.unreal.classes import file_gap
from aimscope.unreal.collision import BodySettings, read_body
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.mesh_description import source_triangles
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tails import body_setup_of, skeleton_of

MOST_DRAWN_TRIANGLES = 200_000
"""A mesh with more is drawn simplified. It still collides by all of them."""
_CELLS_WHEN_SIMPLIFIED = 160
_BLOCK_ALL = BodySettings("BlockAll")


@dataclass(frozen=True, eq=False)
class MeshAsset:
    """A mesh, as every component that uses it starts from it."""

    geometry: Geometry
    body: BodySettings = _BLOCK_ALL
    """The mesh's own collision settings."""
    sockets: Mapping[str, Transform] = field(default_factory=dict)
    """By their names in lower case. A skeletal mesh's bones are among them."""
    collision_guid: tuple[int, ...] | None = None
    is_missing: bool = False


def box_of(bounds: Bounds) -> tuple[Shape, ...]:
    return (Shape(ShapeKind.BOX, bounds.extent, location=bounds.center),)


def _socket(own: Properties, scale_key: str = "relativescale") -> Transform:
    return Transform(own.vector("relativelocation"), own.rotator("relativerotation"), own.vector(scale_key, ONE))


def _triangle_caveats(mesh: Properties, name: str) -> list[Gap]:
    sections = mesh.struct("sectioninfomap").values.get("map")
    causes = {
        "some of its sections have no collision": isinstance(sections, list)
        and any(each.get("benablecollision") is False for each in sections),
        "it collides by a coarser level or another mesh": mesh.number("lodforcollision") > 0
        or mesh.ref("complexcollisionmesh"),
        "it is a Nanite mesh, which collides by its simplified fallback": mesh.struct("nanitesettings").flag(
            "benabled"
        ),
    }
    return [
        Gap("approximate-collision", f"{name} collides by all its source triangles here, but in the game {cause}.")
        for cause, holds in causes.items()
        if holds
    ]


def _no_triangles(asset: str, error: PackageError, collides: bool) -> Gap:
    if error.code != "no-oodle":
        return file_gap(asset, error, "its triangles are not known")._replace(changes_answers=collides)
    if collides:
        return Gap(
            error.code,
            "A mesh that collides by its triangles keeps them under Oodle, so a simpler shape stands in.",
            error.remedy,
        )
    return Gap(
        error.code,
        "Unreal 5 keeps triangles under Oodle, so meshes are drawn as their collision.",
        error.remedy,
        changes_answers=False,
    )


def read_static_mesh(mesh: Export, asset: str, complex_by_default: bool) -> MeshAsset:
    own, setup = Properties.of(mesh), body_setup_of(mesh)
    body = Properties(setup.properties if setup else {})
    simple, triangles, gaps = read_simple_collision(body), None, []
    collides = simple.uses_triangles(complex_by_default)
    try:
        if (arrays := source_triangles(mesh)) is None:
            raise PackageError("damaged-file", "holds no source geometry")
        triangles = Mesh(*arrays)
    except READ_FAULTS as error:
        gaps.append(_no_triangles(asset, as_package_error(error), collides))
    exact = (Shape(ShapeKind.TRIANGLES, mesh=triangles, double_sided=simple.double_sided),) if triangles else ()
    bounds = tight_bounds(exact or simple.shapes)
    if "extendedbounds" in own:
        saved = own.struct("extendedbounds")
        bounds = Bounds(saved.vector("origin"), as_vec3(np.abs(saved.vector("boxextent"))))
    rough = simple.shapes or box_of(bounds)
    visual = (*(exact or rough),)
    if triangles and triangles.face_count > MOST_DRAWN_TRIANGLES:
        visual = (Shape(ShapeKind.TRIANGLES, mesh=simplified(triangles, _CELLS_WHEN_SIMPLIFIED)),)
    if collides:
        gaps += _triangle_caveats(own, mesh.name)
    elif simple.has_unread_shapes:
        gaps.append(
            Gap("approximate-collision", f"{mesh.name} has tapered capsules or level sets, which are left out.")
        )
    shapes = (exact or rough) if collides else simple.shapes
    sockets = (Properties.of(each) for each in mesh.children if each.class_name == "StaticMeshSocket")
    return MeshAsset(
        Geometry(shapes, visual, bounds, placeholder=collides and not exact, asset=asset, gaps=tuple(gaps)),
        read_body(body.struct("defaultinstance"), "BlockAll"),
        {each.text("socketname").lower(): _socket(each) for each in sockets},
        setup.tail().unpack("<4I") if setup and setup.tail().left >= 16 else None,
    )


def _under(bone: Transform, shape: Shape) -> Shape:
    placed = compose(bone, Transform(shape.location, shape.rotation))
    return replace(
        shape, location=placed.location, rotation=placed.rotation, size=as_vec3(np.abs(placed.scale) * shape.size)
    )


def physics_bodies(physics: Export, bones: Mapping[str, Transform]) -> list[tuple[Properties, SimpleCollision]]:
    own = Properties.of(physics)
    listed = own.items("skeletalbodysetups", tuple) or own.items("bodysetup", tuple)
    found = []
    for body in (Properties.of(ref.target) for ref in listed if ref.target):
        if (bone := bones.get(body.text("bonename").lower())) is not None:
            simple = read_simple_collision(body)
            found.append((body, simple._replace(shapes=tuple(_under(bone, shape) for shape in simple.shapes))))
    return found


def read_skeletal_mesh(mesh: Export, asset: str, physics_asset: str, find: Callable[[str], Export]) -> MeshAsset:
    """In its reference pose. `physics_asset` replaces the mesh's own, unless it is empty."""
    own, (bounds, skeleton) = Properties.of(mesh), skeleton_of(mesh)
    poses: list[Transform] = []
    for bone in skeleton:
        poses.append(compose(poses[bone.parent] if bone.parent >= 0 else IDENTITY, bone.local))
    sockets = {bone.name.lower(): pose for bone, pose in zip(skeleton, poses, strict=True)}
    bodies, gaps = [], []
    if path := physics_asset or own.path("physicsasset"):
        try:
            bodies = physics_bodies(find(path), sockets)
        except READ_FAULTS as error:
            gaps.append(file_gap(path, as_package_error(error), f"the collision of {mesh.name} is not known"))
    for socket in (Properties.of(each) for each in mesh.children if each.class_name == "SkeletalMeshSocket"):
        sockets[socket.text("socketname").lower()] = compose(
            sockets.get(socket.text("bonename").lower(), IDENTITY), _socket(socket)
        )
    shapes = tuple(
        shape
        for body, simple in bodies
        if body.enum("collisionreponse") != "bodycollision_disabled"
        for shape in simple.shapes
    )
    if measured := [
        shape for body, simple in bodies if body.flag("bconsiderforbounds", True) for shape in simple.shapes
    ]:
        bounds = tight_bounds(measured)
    else:
        more, less = (np.array(own.vector(f"{side}boundsextension")) / 2 for side in ("positive", "negative"))
        bounds = Bounds(as_vec3(bounds.center + more - less), as_vec3(np.abs(bounds.extent + more + less)))
    if shapes:
        gaps.append(
            Gap("reference-pose", f"{mesh.name} stands in its reference pose, and the game animates its bodies.")
        )
    if own.flag("benableperpolycollision") or any(simple.has_unread_shapes for _, simple in bodies):
        gaps.append(
            Gap("approximate-collision", f"{mesh.name} collides by triangles or tapered capsules, which are left out.")
        )
    return MeshAsset(
        Geometry(shapes, (*(shapes or box_of(bounds)),), bounds, asset=asset, gaps=tuple(gaps)), sockets=sockets
    )
