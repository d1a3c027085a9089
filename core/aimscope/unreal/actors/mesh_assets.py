"""Reads a project's static and skeletal meshes: their bounds, their collision, what is drawn and their sockets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from aimscope.geometry.meshes import Mesh
from aimscope.geometry.shapes import Bounds, Shape, ShapeKind, tight_bounds
from aimscope.geometry.transforms import IDENTITY, ONE, Transform, as_vec3, compose
from aimscope.scene.actors import Geometry
from aimscope.scene.gaps import Gap
from aimscope.scene.materials import Materials, SectionedMesh
from aimscope.unreal.actors.body_setup import SimpleCollision, read_simple_collision
from aimscope.unreal.actors.classes import file_gap
from aimscope.unreal.actors.collision import BodySettings, read_body_settings
from aimscope.unreal.actors.mesh_materials import face_slots, slot_materials
from aimscope.unreal.objects import Properties
from aimscope.unreal.package.faults import READ_FAULTS, PackageError, as_package_error
from aimscope.unreal.package.mesh_description import source_triangles
from aimscope.unreal.package.package import Export
from aimscope.unreal.package.tails import body_setup_of, skeleton_of

MOST_DRAWN_TRIANGLES = 200_000
"""A mesh with more is drawn simplified. It still collides by all of them."""
_CELLS_WHEN_SIMPLIFIED = 160
_BLOCK_ALL = BodySettings("BlockAll")
_NO_SOURCE = "holds no source geometry"
_ABSURD_REACH_CM = 5000.0
_ABSURD_TIMES_THE_MESH = 20.0
_GUID_BYTES = 16

PhysicsBody: TypeAlias = tuple[Properties, SimpleCollision]
"""One BodySetup of a physics asset: its properties, and its shapes in the mesh's space."""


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
    """Returns a tuple of one box shape that fills the bounds."""
    return (Shape(ShapeKind.BOX, bounds.extent, location=bounds.center),)


def _socket_transform(socket: Properties) -> Transform:
    """Returns a socket's transform relative to its mesh or its bone."""
    location = socket.vector("relativelocation")
    return Transform(location, socket.rotator("relativerotation"), socket.vector("relativescale", ONE))


def _sockets_in(mesh: Export, class_name: str) -> list[Properties]:
    """Returns the properties of each socket that a mesh holds as an object of the named class."""
    return [Properties.of(child) for child in mesh.children if child.class_name == class_name]


def _triangle_caveats(mesh: Properties, name: str) -> list[Gap]:
    """Returns a gap for each reason why the game collides by other triangles than the mesh's source ones."""
    causes = []
    sections = mesh.struct("sectioninfomap").values.get("map")
    if isinstance(sections, list) and any(section.get("benablecollision") is False for section in sections):
        causes.append("some of its sections have no collision")
    if mesh.number("lodforcollision") > 0 or mesh.ref("complexcollisionmesh"):
        causes.append("it collides by a coarser level or another mesh")
    if mesh.struct("nanitesettings").flag("benabled"):
        causes.append("it is a Nanite mesh, which collides by its simplified fallback")
    return [
        Gap("approximate-collision", f"{name} collides by all its source triangles here, but in the game {cause}.")
        for cause in causes
    ]


def _no_triangles(asset: str, error: PackageError, collides: bool) -> Gap:
    """Returns the gap for a mesh whose triangles could not be read. `collides` says whether queries need them."""
    gap = file_gap(asset, error, "its triangles are not known")._replace(changes_answers=collides)
    if error.code == "no-oodle":
        message = (
            "A mesh that collides by its triangles keeps them under Oodle, so a simpler shape stands in."
            if collides
            else "Unreal 5 keeps triangles under Oodle, so meshes are drawn as their collision."
        )
        gap = gap._replace(message=message)
    # A sound file whose triangles are only for the picture has given all that the level needs.
    is_sound = error.code != "damaged-file" or error.cause == _NO_SOURCE
    return gap._replace(unread="") if is_sound and not collides else gap


def _is_absurd(shape: Shape, bounds: Bounds) -> bool:
    """Says whether a shape is a hull that reaches far beyond its mesh, as a failed decomposition leaves one."""
    if shape.kind is not ShapeKind.HULL or shape.mesh is None:
        return False
    reach = np.abs(shape.mesh.vertices - bounds.center).max()
    return bool(reach > max(_ABSURD_REACH_CM, _ABSURD_TIMES_THE_MESH * max(bounds.extent)))


def _absurd_hull(name: str) -> Gap:
    """Returns the gap for a named mesh whose box stands in for an absurd hull."""
    message = f"A collision hull of {name} reaches far beyond the mesh, so the mesh's box stands in for that hull."
    return Gap("absurd-hull", message, "Make its collision again in Unreal.")


def _read_triangles(mesh: Export) -> SectionedMesh:
    """Reads a static mesh's source triangles and their slots. Raises one of READ_FAULTS, also if it holds none."""
    source = source_triangles(mesh)
    if source is None:
        raise PackageError("damaged-file", _NO_SOURCE)
    return SectionedMesh(Mesh(source.positions, source.faces), face_slots(Properties.of(mesh), source.groups))


def _collision_guid(setup: Export | None) -> tuple[int, ...] | None:
    """Returns the guid of a BodySetup, which changes whenever its collision does, or None if it has none."""
    if setup and setup.tail().left >= _GUID_BYTES:
        return setup.tail().unpack("<4I")
    return None


def read_static_mesh(mesh: Export, asset: str, complex_by_default: bool) -> MeshAsset:
    """Reads the collision, triangles, bounds and sockets of the static mesh whose path is `asset`.

    `complex_by_default` says that the project's meshes collide by their triangles unless they choose otherwise.
    Triangles that cannot be read give a gap. Any other damage raises one of READ_FAULTS.
    """
    own = Properties.of(mesh)
    setup = body_setup_of(mesh)
    setup_properties = Properties(setup.properties if setup else {})
    simple = read_simple_collision(setup_properties)
    uses_triangles = simple.uses_triangles(complex_by_default)
    gaps: list[Gap] = []

    triangles = None
    try:
        triangles = _read_triangles(mesh)
    except READ_FAULTS as error:
        gaps.append(_no_triangles(asset, as_package_error(error), uses_triangles))
    exact = (Shape(ShapeKind.TRIANGLES, mesh=triangles.mesh, double_sided=simple.double_sided),) if triangles else ()

    bounds = tight_bounds(exact or simple.shapes)
    if "extendedbounds" in own:
        saved = own.struct("extendedbounds")
        bounds = Bounds(saved.vector("origin"), as_vec3(np.abs(saved.vector("boxextent"))))

    simple_shapes = simple.shapes
    sound = tuple(shape for shape in simple_shapes if not _is_absurd(shape, bounds))
    if len(sound) < len(simple_shapes):
        simple_shapes = (*sound, *box_of(bounds))
        if not uses_triangles:
            gaps.append(_absurd_hull(mesh.name))

    most_detailed = exact or simple_shapes or box_of(bounds)
    visual = (*most_detailed,)
    if triangles and triangles.mesh.face_count > MOST_DRAWN_TRIANGLES:
        triangles = triangles.simplified(_CELLS_WHEN_SIMPLIFIED)
        visual = (Shape(ShapeKind.TRIANGLES, mesh=triangles.mesh),)
    sectioned = (triangles,) if triangles and triangles.face_slots.any() else ()
    materials = Materials(slot_materials(own), sectioned, has_sections=triangles is not None)

    if uses_triangles:
        gaps += _triangle_caveats(own, mesh.name)
    elif simple.has_unread_shapes:
        message = f"{mesh.name} has tapered capsules or level sets, which are left out."
        gaps.append(Gap("approximate-collision", message))
    shapes = most_detailed if uses_triangles else simple_shapes
    is_placeholder = uses_triangles and not exact
    geometry = Geometry(
        shapes, visual, bounds, placeholder=is_placeholder, asset=asset, gaps=tuple(gaps), materials=materials
    )
    settings = read_body_settings(setup_properties.struct("defaultinstance"), "BlockAll")
    sockets = {
        socket.text("socketname").lower(): _socket_transform(socket) for socket in _sockets_in(mesh, "StaticMeshSocket")
    }
    return MeshAsset(geometry, settings, sockets, _collision_guid(setup))


def _on_bone(bone: Transform, shape: Shape) -> Shape:
    """Returns a shape moved from a bone's space into its mesh's."""
    placed = compose(bone, Transform(shape.location, shape.rotation))
    size = as_vec3(np.abs(placed.scale) * shape.size)
    return replace(shape, location=placed.location, rotation=placed.rotation, size=size)


def physics_bodies(physics: Export, bones: Mapping[str, Transform]) -> list[PhysicsBody]:
    """Reads the bodies of a physics asset, each with its shapes posed on its bone.

    `bones` has each bone's pose, by its name in lower case. A body whose bone is not there is left out.
    """
    own = Properties.of(physics)
    refs = own.items("skeletalbodysetups", tuple) or own.items("bodysetup", tuple)
    bodies = []
    for ref in refs:
        if not ref.target:
            continue
        setup = Properties.of(ref.target)
        bone = bones.get(setup.text("bonename").lower())
        if bone is not None:
            simple = read_simple_collision(setup)
            shapes = tuple(_on_bone(bone, shape) for shape in simple.shapes)
            bodies.append((setup, simple._replace(shapes=shapes)))
    return bodies


def _colliding_shapes(bodies: list[PhysicsBody]) -> tuple[Shape, ...]:
    """Returns the shapes of the bodies whose collision is switched on."""
    shapes: list[Shape] = []
    for setup, simple in bodies:
        if setup.enum("collisionreponse") != "bodycollision_disabled":  # The engine spells it so.
            shapes += simple.shapes
    return tuple(shapes)


def _skeletal_bounds(mesh: Properties, saved: Bounds, bodies: list[PhysicsBody]) -> Bounds:
    """Returns the bounds of the bodies that count for them, or else the saved bounds with the mesh's extensions."""
    measured: list[Shape] = []
    for setup, simple in bodies:
        if setup.flag("bconsiderforbounds", True):
            measured += simple.shapes
    if measured:
        return tight_bounds(measured)
    more = np.array(mesh.vector("positiveboundsextension")) / 2
    less = np.array(mesh.vector("negativeboundsextension")) / 2
    return Bounds(as_vec3(saved.center + more - less), as_vec3(np.abs(saved.extent + more + less)))


def read_skeletal_mesh(mesh: Export, asset: str, physics_asset: str, find: Callable[[str], Export]) -> MeshAsset:
    """Reads the collision, bounds, bones and sockets of the skeletal mesh at `asset`, in its reference pose.

    The path `physics_asset` replaces the mesh's own, unless it is empty. `find` gives an object by its path.
    A physics asset that cannot be read gives a gap. Any other damage raises one of READ_FAULTS.
    """
    own = Properties.of(mesh)
    saved_bounds, skeleton = skeleton_of(mesh)
    poses: list[Transform] = []
    for bone in skeleton:
        parent = poses[bone.parent] if bone.parent >= 0 else IDENTITY
        poses.append(compose(parent, bone.local))
    sockets = {bone.name.lower(): pose for bone, pose in zip(skeleton, poses, strict=True)}

    bodies: list[PhysicsBody] = []
    gaps: list[Gap] = []
    if path := physics_asset or own.path("physicsasset"):
        try:
            bodies = physics_bodies(find(path), sockets)
        except READ_FAULTS as error:
            gaps.append(file_gap(path, as_package_error(error), f"the collision of {mesh.name} is not known"))
    for socket in _sockets_in(mesh, "SkeletalMeshSocket"):
        pose = sockets.get(socket.text("bonename").lower(), IDENTITY)
        sockets[socket.text("socketname").lower()] = compose(pose, _socket_transform(socket))

    shapes = _colliding_shapes(bodies)
    bounds = _skeletal_bounds(own, saved_bounds, bodies)
    if shapes:
        message = f"{mesh.name} stands in its reference pose, and the game animates its bodies."
        gaps.append(Gap("reference-pose", message))
    if own.flag("benableperpolycollision") or any(simple.has_unread_shapes for _, simple in bodies):
        message = f"{mesh.name} collides by triangles or tapered capsules, which are left out."
        gaps.append(Gap("approximate-collision", message))
    visual = shapes or box_of(bounds)
    return MeshAsset(Geometry(shapes, (*visual,), bounds, asset=asset, gaps=tuple(gaps)), sockets=sockets)
