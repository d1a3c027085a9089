"""The objects of meshes, Blueprints and redirectors."""

import struct
import zlib
from itertools import chain

from writer.package import Name, Ref, block, listed, pack, rotator, string, vector

_BLOCK_EXPONENT = 10


def placed(location=None, rotation=None, scale=None):
    """A component's transform. As in Unreal, only what is given is saved."""
    given = {
        "RelativeLocation": (vector, location),
        "RelativeRotation": (rotator, rotation),
        "RelativeScale3D": (vector, scale),
    }
    return {key: kind(*values) for key, (kind, values) in given.items() if values is not None}


def profile(name):
    return {"BodyInstance": {"CollisionProfileName": Name(name)}}


def aggregate(solids):
    lists = {}
    for name, entry in (solid.element for solid in solids):
        lists.setdefault(name, []).append(entry)
    return lists


def numbers(letter, rows):
    flat = list(chain.from_iterable(rows))
    return pack(f"{len(flat)}{letter}", *flat)


def _all_live(count):
    return pack("i", count) + b"\xff" * ((count + 31) // 32 * 4)


def _attribute_set(attributes, is_ue5):
    """Each is a name, a type, an extent, an element's size and the data."""
    entries = (
        string(name)
        + pack("i", kind)
        + pack("i", extent) * is_ue5
        + bytes(4)
        + listed([bytes(4 * is_ue5) + block(size, data)])
        + bytes(size + 4)
        for name, kind, extent, size, data in attributes
    )
    return bytes(4) + listed(entries)


def _ue5_description(points, faces, padding, groups):
    of_triangles = [("VertexInstanceIndex", 4, 3, 4, numbers("i", [range(3 * len(faces))]))]
    if groups:
        of_triangles.append(("PolygonGroupIndex", 4, 1, 4, numbers("i", [groups])))
    kinds = {
        "Vertices": (len(points), [("Position ", 1, 1, 12, numbers("f", points)), ("Unused", 4, 1, 4, padding)]),
        "VertexInstances": (3 * len(faces), [("VertexIndex", 4, 1, 4, numbers("i", faces))]),
        "Triangles": (len(faces), of_triangles),
    }
    return listed(
        string(kind) + listed([_all_live(count) + bytes(4) + _attribute_set(attributes, True)])
        for kind, (count, attributes) in kinds.items()
    )


def _ue4_description(points, faces, groups):
    """It has one polygon for each group, whose corners only its triangles give."""
    empty = _attribute_set([], False)
    polygon_count = max(groups) + 1 if groups else 0
    data = _all_live(len(points)) + _all_live(3 * len(faces)) + numbers("i", faces) + _all_live(0)
    data += _all_live(polygon_count) + numbers("i", ((0, group) for group in range(polygon_count))) + _all_live(0)
    data += _attribute_set([("Position", 1, 1, 12, numbers("f", points))], False) + empty * 4
    polygons = groups or [0] * len(faces)
    triangles = ((3 * i, 3 * i + 1, 3 * i + 2, polygon) for i, polygon in enumerate(polygons))
    return data + _all_live(len(faces)) + numbers("i", triangles) + empty


def _payload(raw, is_packed):
    """Nothing here can pack with Oodle, but its block for a run of zeros is six fixed bytes."""
    step = 1 << _BLOCK_EXPONENT
    blocks = [raw[i : i + step] for i in range(0, len(raw), step)] if is_packed else []
    blocks = [b"\x8c\x06\x07\xff\xff\x00" if each == bytes(step) else each for each in blocks]
    header = struct.pack(">I4xB2xBIQ40x", 0xB7756362, 3 * is_packed, _BLOCK_EXPONENT, len(blocks), len(raw))
    return header + (struct.pack(f">{len(blocks)}I", *map(len, blocks)) + b"".join(blocks) if is_packed else raw)


def _deflated(raw):
    packed = zlib.compress(raw)
    return pack("6q", 0x9E2A83C1, len(raw), *[len(packed), len(raw)] * 2) + packed


def _zlib_record(package, raw):
    return package.bulk_record(_deflated(raw), len(raw), 3)


def _description_record(package, raw, is_packed):
    if package.version.v5:
        return package.payload_record(_payload(raw, is_packed), len(raw))
    return package.early_payload_record(_deflated(raw) if is_packed else raw, len(raw), is_packed)


def static_mesh(
    package,
    solids,
    collision=None,
    *,
    by_triangles=False,
    oodle=False,
    sockets=None,
    default_profile=None,
    materials=(),
):
    """It collides by its solids, unless `collision` gives others. Early Access packs with zlib for `oodle`.

    `materials` has a path for each solid, and the last one is also for the rest. Each distinct one gets a slot.
    """
    points, faces = [], []
    for solid in solids:
        faces += [tuple(len(points) + corner for corner in reversed(face)) for face in solid.faces]
        points += solid.points
    low, high = (list(map(end, zip(*points, strict=True))) for end in (min, max))
    centre, extent = ([(b + sign * a) / 2 for a, b in zip(low, high, strict=True)] for sign in (1, -1))
    mesh = package.add(
        package.path.rpartition("/")[2],
        "StaticMesh",
        ExtendedBounds={"Origin": vector(*centre), "BoxExtent": vector(*extent)},
    )
    groups = []
    if slots := list(dict.fromkeys(materials)):
        mesh.properties["StaticMaterials"] = [{"MaterialInterface": path} for path in slots]
        for index, solid in enumerate(solids):
            groups += [slots.index(materials[min(index, len(materials) - 1)])] * len(solid.faces)
    setup = mesh.add("BodySetup_0", "BodySetup", AggGeom=aggregate(solids if collision is None else collision))
    if by_triangles:
        setup.properties["CollisionTraceFlag"] = Name("CTF_UseComplexAsSimple")
    if default_profile:
        setup.properties["DefaultInstance"] = profile(default_profile)["BodyInstance"]
    for name, location in (sockets or {}).items():
        mesh.add(f"Socket{name}", "StaticMeshSocket", SocketName=Name(name), **placed(location))
    if "stream5" in package.version.custom:
        raw = _ue5_description(points, faces, bytes(oodle << _BLOCK_EXPONENT + 1), groups)
        holder = mesh.add("Description", "StaticMeshDescriptionBulkData")
        holder.tail = lambda: _description_record(package, raw, oodle)
        mesh.properties["SourceModels"] = [{"StaticMeshDescriptionBulkData": holder}]
        mesh.tail = lambda: bytes(6) + package.ref(setup)
    else:
        mesh.properties["SourceModels"] = [{"ScreenSize": 1.0}]
        raw = _ue4_description(points, faces, groups)
        mesh.tail = lambda: bytes(6) + package.ref(setup) + bytes(32) + pack("i", 1) + _zlib_record(package, raw)
    return mesh


def skeletal_mesh(package, extent, bones, bodies=None):
    """`bones` has each one's parent and location by its name, and `bodies` a solid by its bone's name."""
    mesh = package.add(package.path.rpartition("/")[2], "SkeletalMesh")
    mesh.tail = lambda: (
        pack(f"2x7{package.real}i", 0, 0, 0, *extent, 1, 0)
        + listed(package.name(name) + pack("i", parent) + string(name) for name, (parent, _) in bones.items())
        + listed(pack(f"10{package.real}", 0, 0, 0, 1, *location, 1, 1, 1) for _, location in bones.values())
    )
    if bodies:
        physics = mesh.properties["PhysicsAsset"] = package.add("Physics", "PhysicsAsset")
        physics.properties["SkeletalBodySetups"] = [
            physics.add(f"Body{bone}", "SkeletalBodySetup", BoneName=Name(bone), AggGeom=aggregate([solid]))
            for bone, solid in bodies.items()
        ]
    return mesh


class Blueprint:
    """A class, its default object and the components that it adds."""

    def __init__(self, package, parent="/Script/Engine.Actor", **defaults):
        name = f"{package.path.rpartition('/')[2]}_C"
        self.path, self.nodes = f"{package.path}.{name}", {}
        self.generated = package.add(name, "BlueprintGeneratedClass")
        self.generated.parent_class = Ref(parent)
        self.default = package.add(f"Default__{name}", self.path, **defaults)
        self.script = self.generated.add("Script", "SimpleConstructionScript", RootNodes=[], AllNodes=[])
        self.generated.properties["SimpleConstructionScript"] = self.script
        self._editor_object = None

    def editor_object(self):
        """Gives the object that holds its graphs, its variables and its interfaces."""
        if self._editor_object is None:
            self._editor_object = self.generated.package.add(self.generated.name.removesuffix("_C"), "Blueprint")
        return self._editor_object

    def implement(self, interface):
        self.editor_object().properties.setdefault("ImplementedInterfaces", []).append({"Interface": Ref(interface)})

    def variable(self, name, default=None):
        self.editor_object().properties.setdefault("NewVariables", []).append({"VarName": Name(name)})
        if default is not None:
            self.default.properties[name] = default

    def override(self, name, kind, **properties):
        return self.generated.add(f"{name}_GEN_VARIABLE", kind, **properties)

    def old_component(self, name, kind, parent=None, **properties):
        """Adds one as the first engines did, whose template is not named after it."""
        self.component(name, kind, parent, **properties)
        node = self.nodes[name][0]
        node.properties["VariableName"] = Name(name)
        node.properties["ComponentTemplate"].name = f"{kind}_{len(self.nodes)}"

    def component(self, name, kind, parent=None, **properties):
        node = self.script.add(f"Node{name}", "SCS_Node", ComponentTemplate=self.override(name, kind, **properties))
        above = (
            self.nodes[parent][0].properties.setdefault("ChildNodes", [])
            if parent
            else self.script.properties["RootNodes"]
        )
        above.append(node)
        self.script.properties["AllNodes"].append(node)
        self.nodes[name] = (node, kind, parent)


def redirector(package, target):
    package.add(package.path.rpartition("/")[2], "/Script/CoreUObject.ObjectRedirector").tail = lambda: package.ref(
        target
    )
