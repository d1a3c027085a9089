"""Blueprints with graphs, placed in a hall of a written project."""

from builders import opened
from writer.assets import placed
from writer.graphs import (
    BOOL,
    OBJECT,
    ROTATOR,
    SCENE,
    SYSTEM,
    VECTOR,
    Graph,
    interface,
    offset,
    on_interact,
    turn,
)
from writer.package import Name, Ref, vector
from writer.solids import box


class Hall:
    """A floor 16 m long and 2 m wide, with a start at the origin. A `slab` across it bars the way."""

    def __init__(self, project, *, partitioned=False):
        self.project, self.level = project, project.map("Hall", partitioned)
        self.level.mesh("Floor", project.mesh("SM_Floor", [box((-200, -100, -20), (1400, 100, 0))]), (0, 0, 0))
        self.level.player_start((0, 0, 92))
        self.slab = project.mesh("SM_Slab", [box((-5, -300, 0), (5, 300, 400))])
        self.usable = interface(project)

    def prop(self, name="BP_Prop", *parent, mesh=None, at=None):
        """A class with a root, and the mesh Leaf under it."""
        blueprint = self.project.blueprint(name, *parent)
        blueprint.component("Root", "SceneComponent")
        blueprint.component("Leaf", "StaticMeshComponent", "Root", StaticMesh=mesh or self.project.cube, **placed(at))
        return blueprint

    def usable_prop(self, name="BP_Prop", **options):
        """Gives such a class that implements BPI_Interact, its event graph and its event."""
        blueprint = self.prop(name, **options)
        return blueprint, *on_interact(blueprint, self.usable)

    def place(self, blueprint, label="Prop", location=(150, 0, 150), rotation=None, scale=None, **variables):
        actor = self.level.blueprint(label, blueprint, location, rotation, scale)
        actor.properties |= variables
        return actor

    def uses(self):
        return {name: entry["use"] for name, entry in opened(self.level).items()}

    def use_of(self, blueprint, **variables):
        self.place(blueprint, **variables)
        return self.uses()["Prop"]

    def gate(self, name="BP_Gate"):
        """A slab that its event Raise lifts out of the way."""
        gate = self.prop(name, mesh=self.slab)
        graph = Graph(gate)
        lift(graph, graph.custom_event("Raise"), 400.0)
        return gate, graph

    def button(self, gate):
        button, graph, event = self.usable_prop("BP_Button")
        button.variable("Gate")
        event >> graph.call("Raise", gate.path, target=graph.get("Gate"))
        return button

    def coin(self):
        """A class that the pawn's touch takes away."""
        coin = self.prop("BP_Coin", at=(0, 0, 500))
        coin.component("Sphere", "SphereComponent", "Root", SphereRadius=30.0)
        graph = Graph(coin)
        graph.component_event("Sphere") >> graph.call("K2_DestroyActor")
        return coin

    def player(self, *parent, **movement):
        """The pawn of the project's game mode, with a capsule of 42 by 96."""
        pawn = self.project.blueprint("BP_Player", *(parent or ["/Script/Engine.Character"]))
        pawn.default.add("CollisionCylinder", "CapsuleComponent", CapsuleRadius=42.0, CapsuleHalfHeight=96.0)
        pawn.default.add("CharMoveComp", "CharacterMovementComponent", **movement)
        graph = Graph(pawn, "Moving")
        pawn.jump = graph.key("SpaceBar") >> graph.call("Jump")
        mode = self.project.blueprint("GM_Game", "/Script/Engine.GameModeBase", DefaultPawnClass=Ref(pawn.path))
        settings = f"[/Script/EngineSettings.GameMapsSettings]\nGlobalDefaultGameMode={mode.path}\n"
        self.project.texts["Config/DefaultEngine.ini"] = settings
        return pawn


def lift(graph, start, height, name="Lift"):
    """Wires `start` to a timeline that raises Leaf, and gives that timeline."""
    timeline = graph.timeline(name, 0.5, Z=height)
    start >> timeline.entry("Play")
    timeline.exit("Update") >> graph.move("Leaf", offset(z=timeline["Z"]))
    return timeline


def drawer(hall, name="BP_Drawer"):
    """Slides out by its variable Travel on one use, and back on the next, unless it is locked."""
    blueprint, graph, event = hall.usable_prop(name, at=(0, 0, 20))
    blueprint.variable("Travel", vector(-40, 0, 0))
    blueprint.variable("Shut")
    blueprint.variable("Locked?")
    graph.event("ReceiveBeginPlay") >> graph.set("Shut", graph.get("RelativeLocation", VECTOR, graph.get("Leaf")))
    slide = graph.timeline("Slide", 0.5, Alpha=1.0)
    opened_to = graph.math("Add_VectorVector", VECTOR, A=graph.get("Shut", VECTOR), B=graph.get("Travel", VECTOR))
    place = graph.math("VLerp", VECTOR, A=graph.get("Shut", VECTOR), B=opened_to, Alpha=slide["Alpha"])
    locked = event >> graph.branch(graph.get("Locked?", BOOL))
    graph.back_and_forth(locked.exit("else"), slide) >> graph.move("Leaf", place)
    return blueprint


def swinging_door(hall, name="BP_Door", degrees=90.0):
    """Turns as a whole, from the rotation that it was placed with."""
    blueprint, graph, event = hall.usable_prop(name, at=(0, 50, 0))
    blueprint.variable("Start")
    graph.event("ReceiveBeginPlay") >> graph.set("Start", graph.call("K2_GetActorRotation", None, ROTATOR))
    swing = graph.timeline("Swing", Angle=degrees)
    event >> swing.entry("Play")
    rotation = graph.math("ComposeRotators", ROTATOR, A=turn(yaw=swing["Angle"]), B=graph.get("Start", ROTATOR))
    swing.exit("Update") >> graph.call("K2_SetActorRotation", NewRotation=rotation)
    return blueprint


def trace_from_the_camera(graph, start, length, name="LineTraceSingle", **inputs):
    """Wires `start` to a trace along the camera's view, and gives the actor that is hit after that node."""
    eye = graph.call("K2_GetComponentLocation", SCENE, VECTOR, target=graph.get("Camera")).result
    forward = graph.call("GetForwardVector", SCENE, VECTOR, target=graph.get("Camera")).result
    end = graph.math(
        "Add_VectorVector", VECTOR, A=eye, B=graph.math("Multiply_VectorFloat", VECTOR, A=forward, B=length)
    )
    inputs = inputs or {"TraceChannel": Name("TraceTypeQuery1")}
    trace = start >> graph.call(name, SYSTEM, BOOL, Start=eye, End=end, **inputs)
    return trace, trace.output("HitActor", OBJECT)
