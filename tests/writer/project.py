"""A project's files, and the actors of its maps."""

import base64
import hashlib
import json

from aimscope.files.layout import format_json
from writer.assets import Blueprint, aggregate, numbers, placed, static_mesh
from writer.package import (
    UE57,
    Binary,
    Name,
    PackageWriter,
    Ref,
    Soft,
    block,
    custom_table,
    listed,
    pack,
    path_of,
    string,
    vector,
)

_CAPABILITY_CLASSES = {
    "Hinged": "SpringRotatorComponent",
    "Sliding": "SpringSliderComponent",
    "Pickup": "PickupCapabilityComponent",
}


def digest(text):
    return hashlib.md5(text.encode()).hexdigest().upper()


class ProjectWriter:
    """Nothing is on disk until `save`."""

    def __init__(self, root, version=UE57, name="Game"):
        self.root, self.version, self.descriptor = root, version, root / f"{name}.uproject"
        self.packages, self.definitions = {}, {}
        self.texts = {self.descriptor.name: '{"FileVersion": 3}\n'}

    def package(self, path, suffix=".uasset"):
        _, mount, inner = path.split("/", 2)
        if mount != "Game":
            self.texts[f"Plugins/{mount}Folder/{mount}.uplugin"] = "{}\n"
        package = PackageWriter(path, self.version)
        package.file = (
            self.root / ("" if mount == "Game" else f"Plugins/{mount}Folder") / "Content" / f"{inner}{suffix}"
        )
        self.packages[path] = package
        return package

    def mesh(self, name, *arguments, **options):
        return path_of(
            static_mesh(self.package(name if "/" in name else f"/Game/Meshes/{name}"), *arguments, **options)
        )

    def blueprint(self, name, *parent, **defaults):
        return Blueprint(self.package(f"/Game/Blueprints/{name}"), *parent, **defaults)

    def map(self, name, partitioned=False):
        return MapWriter(self, f"/Game/Maps/{name}", partitioned)

    def definition(self, value):
        self.definitions[value["id"]] = value
        self.texts[f"Content/Objects/{value['id']}.json"] = format_json(value)

    def save(self, *packages):
        """With none named, every file."""
        files = {each.file: each.to_bytes() for each in packages or self.packages.values()}
        files |= {} if packages else {self.root / name: text.encode() for name, text in self.texts.items()}
        for file, data in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)

    def settings(self, **keys):
        self.texts["aimscope.json"] = json.dumps(keys)


def _instance_tail(version, matrices):
    custom, letter = version.custom, "d" if version.v5 else "f"
    data = bytes(4 * (custom.get("branch", -1) >= 4) + 8 + 4 * (custom["main"] >= 166)) + pack("i", 1) * (
        custom["main"] >= 115
    )
    return data + block(128 if version.v5 else 64, numbers(letter, matrices)) + block(4, b"")


def instance(location, scale=1.0, along=(1.0, 0.0)):
    """`along` is where its X axis points."""
    c, s = (scale * each for each in along)
    return (c, s, 0, 0, -s, c, 0, 0, 0, 0, scale, 0, *location, 1)


class MapWriter:
    """Each method that places an actor gives it. `root_of` gives its root component."""

    def __init__(self, project, path, partitioned):
        self.project, self.path, self.partitioned, self.count = project, path, partitioned, 0
        self.package = package = project.package(path, ".umap")
        self.file, self.soft_path = package.file, Soft(f"{path}.{path.rpartition('/')[2]}")
        self.world = package.add(path.rpartition("/")[2], "World")
        self.level, self.listed, self.streamed = self.world.add("PersistentLevel", "Level"), [], []
        self.level.tail = lambda: listed(map(package.ref, self.listed))
        self.world.tail = lambda: package.ref(self.level) + listed([]) + listed(map(package.ref, self.streamed))

    def actor(self, label, kind="Actor", **properties):
        self.count += 1
        name, code = f"{kind.rpartition('.')[2]}_{self.count}", digest(f"{self.path}{self.count}")
        properties |= {"ActorGuid": Binary("Guid", "16s", (bytes.fromhex(code),)), "ActorLabel": label}
        if not self.partitioned:
            self.listed.append(self.level.add(name, kind, **properties))
            return self.listed[-1]
        folder = self.path.replace("/Game/", "/Game/__ExternalActors__/")
        package = self.project.package(f"{folder}/{code[0]}/{code[1:3]}/{code[3:12]}")
        package.asset_tags["ActorLabel"] = label
        return package.add(name, kind, path_of(self.level), **properties)

    def rooted(self, label, kind, root_name, root_kind, *transform, **properties):
        actor = self.actor(label, kind)
        actor.properties["RootComponent"] = actor.add(root_name, root_kind, **placed(*transform), **properties)
        return actor

    def mesh(self, label, asset, *transform, **properties):
        return self.rooted(
            label,
            "StaticMeshActor",
            "StaticMeshComponent0",
            "StaticMeshComponent",
            *transform,
            StaticMesh=Ref(asset),
            **properties,
        )

    def player_start(self, location, yaw=0):
        return self.rooted("PlayerStart", "PlayerStart", "CollisionCapsule", "CapsuleComponent", location, (0, yaw, 0))

    def blueprint(self, label, blueprints, *transform):
        """`blueprints` is the actor's class, or a list of its ancestors with it last."""
        blueprints = blueprints if isinstance(blueprints, list) else [blueprints]
        actor, made = self.actor(label, blueprints[-1].path), {}
        for name, (_, kind, parent) in (entry for each in blueprints for entry in each.nodes.items()):
            own = {"AttachParent": made[parent] if parent else root_of(actor)} if made else placed(*transform)
            made[name] = actor.add(
                name, kind, CreationMethod=Name("EComponentCreationMethod::SimpleConstructionScript"), **own
            )
            actor.properties.setdefault("RootComponent", made[name])
        return actor

    def instances(self, label, asset, matrices, *transform, kind="InstancedStaticMeshComponent", **properties):
        actor = self.rooted(label, "Actor", "Instances", kind, *transform, StaticMesh=Ref(asset), **properties)
        root_of(actor).tail = lambda: _instance_tail(self.project.version, matrices)
        return actor

    def volume(self, label, kind, solid, *transform):
        actor = self.rooted(label, kind, "BrushComponent0", "BrushComponent", *transform)
        root_of(actor).properties["BrushBodySetup"] = root_of(actor).add(
            "Setup", "BodySetup", AggGeom=aggregate([solid])
        )
        return actor

    def level_instance(self, label, inner, *transform):
        actor = self.rooted(label, "LevelInstance", "Root", "LevelInstanceComponent", *transform)
        actor.properties["WorldAsset"] = inner.soft_path
        return actor

    def sub_level(self, inner, moved_to=None):
        moved = {"LevelTransform": {"Translation": vector(*moved_to)}} if moved_to else {}
        self.streamed.append(
            self.world.add(
                f"Streaming_{len(self.streamed)}", "LevelStreamingDynamic", WorldAsset=inner.soft_path, **moved
            )
        )

    def landscape(self, label, tiles, *transform, holes=None):
        """`tiles` has square arrays of heights by their corners, and `holes` one of bools for every tile."""
        actor = self.rooted(label, "/Script/Landscape.Landscape", "RootComponent0", "SceneComponent", *transform)
        package, skipped = actor.package, bytes(4 * (self.project.version.custom.get("branch", -1) >= 4) + 4)
        layers = b"" if holes is None else (255 * ~holes).astype("u1").tobytes()
        for i, (corner, heights) in enumerate(tiles.items()):
            tile = actor.add(
                f"Tile_{i}",
                "/Script/Landscape.LandscapeHeightfieldCollisionComponent",
                AttachParent=root_of(actor),
                CollisionSizeQuads=len(heights) - 1,
                CollisionScale=1.0,
                ComponentLayerInfos=[Ref("/Engine/EditorLandscapeResources/DataLayer.DataLayer")][: bool(layers)],
                **placed((*corner, 0)),
            )
            tile.tail = lambda heights=heights: (
                skipped
                + package.bulk_record(heights.astype("<u2").tobytes(), heights.size)
                + package.bulk_record(layers, len(layers))
            )
        return actor

    def bsp(self, solid):
        model = self.level.properties["Model"] = self.level.add("Model_0", "Model")
        nodes = b"".join(pack("16xii30xB9x", 3 * i, 0, 3) for i in range(len(solid.faces)))
        corners = b"".join(pack("i20x", corner) for face in solid.faces for corner in face)
        model.tail = lambda: (
            pack(f"2x7{self.package.real}", *[0] * 7)
            + block(12, b"")
            + block(12, numbers("f", solid.points))
            + block(64, nodes)
            + listed([bytes(56)])
            + block(24, corners)
        )

    def definition(self, label, name, *transform):
        """As the game places one of its definitions. `components` of the result has its meshes by their ids."""
        value, text = self.project.definitions[name], self.project.texts[f"Content/Objects/{name}.json"]
        actor = self.rooted(
            label, "/Script/ProjectObject.InteractableActor", "DefaultRoot", "SceneComponent", *transform
        )
        stamp = {"PrimaryAssetType": {"Name": Name("ObjectDefinition")}, "PrimaryAssetName": Name(name)}
        actor.properties |= {"ObjectDefinitionId": stamp, "AppliedContentHash": digest(text)}
        made, actor.components = Name("EComponentCreationMethod::Instance"), {}
        for i, mesh in enumerate(value["meshes"]):
            location = [float(each[2:]) for each in mesh.get("transform", {}).get("location", "").strip("()").split()]
            actor.components[mesh["id"]] = actor.add(
                f"StaticMeshComponent_{i}",
                "StaticMeshComponent",
                CreationMethod=made,
                StaticMesh=Ref(mesh["asset"]),
                AttachParent=root_of(actor),
                ComponentTags=[Name(f"DefMeshId={mesh['id']}")],
                **placed(location or None),
            )
        for each in (each for each in value["capabilities"] if each["type"] in _CAPABILITY_CLASSES):
            for scope in each["scope"]:
                kind = _CAPABILITY_CLASSES[each["type"]]
                target = {"TargetMesh": actor.components[scope]} if scope in actor.components else {}
                actor.add(
                    f"{kind}_{len(actor.package.objects)}",
                    f"/Script/ProjectMotion.{kind}",
                    CreationMethod=made,
                    **target,
                )
        return actor


def root_of(actor):
    return actor.properties["RootComponent"]


def move(actor, *transform):
    root_of(actor).properties |= placed(*transform)


def attach(actor, component, socket=None):
    root_of(actor).properties |= {"AttachParent": component, **({"AttachSocketName": Name(socket)} if socket else {})}


def save_bounds(actor, location, centre, extent):
    """The box that the editor saves with a World Partition actor, for one that is neither turned nor scaled."""
    data = (
        custom_table(UE57) + pack("i", 0) + string("None") * 4 + bytes(16) + pack("10d", 0, 0, 0, 1, *location, 1, 1, 1)
    )
    actor.package.asset_tags["ActorMetaData"] = base64.b64encode(
        data + pack("10di", *centre, 0, 0, 0, 1, *extent, 1)
    ).decode()
