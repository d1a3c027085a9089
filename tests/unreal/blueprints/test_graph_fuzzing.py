"""Whatever becomes of a Blueprint's graph, its level opens with a use or a gap, and soon.

AIMSCOPE_FUZZ sets the number of damaged Blueprints of each kind, and AIMSCOPE_FUZZ_SEED picks other ones.
`-s` prints counts, and the longest that one took.
"""

import json
import os
import random
import shutil
import struct
import time
import traceback
from collections import Counter

import pytest

from aimscope.editing.opening import load_reading
from aimscope.files.diagnostics import InputError
from aimscope.game.explain.use import use_json
from aimscope.unreal.blueprints import arithmetic, functions, macros, nodes
from aimscope.unreal.package.package import Package, _layouts
from blueprint_props import Hall, drawer, swinging_door, trace_from_the_camera
from builders import ROOT
from mutating import damaged_binary
from wirings import UNKNOWNS, WIRINGS
from writer import graphs
from writer.package import Name, Ref

INPUTS = int(os.environ.get("AIMSCOPE_FUZZ", "80"))
SEED = os.environ.get("AIMSCOPE_FUZZ_SEED", "0")
GAMES = ROOT.parent / "shared" / "samples" / "games"
REAL = {"slider": "BP_Mover", "template": "BP_DoorFrame", "hotel": "Door"}
FUNCTIONS = [*arithmetic.FUNCTIONS, *functions.FUNCTIONS, "K2_AddActorWorldTransform", "K2_SetWorldRotation"]
FUNCTIONS += ["K2_SetActorLocationAndRotation", "SetRelativeScale3D", "GetTransform", "GetUpVector", "Interact"]
TYPES = [value for value in vars(graphs).values() if isinstance(value, graphs.Type)]
DEFAULTS = ["", "true", "0", "-1", "1e9", "nan", "inf", "1,2,3", "1e9,1e9,1e9", "0,0,0|90,0,0|0,0,0", "²", "Interact"]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


class Trials:
    def __init__(self, file):
        self.reading, self.outcomes, self.faults, self.longest = load_reading(file), Counter(), {}, 0.0

    def after_writing(self, file, data):
        file.write_bytes(data)
        started = time.process_time()
        try:
            self.reading = self.reading.reload(changed=[file])
            actors = self.reading.scene.actors
            json.dumps([use_json(actor) for actor in actors], allow_nan=False)
            self.outcomes["gaps" if any(actor.gaps for actor in actors) else "results"] += 1
        except InputError:
            self.outcomes["diagnostics"] += 1
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            self.faults.setdefault(f"{error!r:.120} at {where}", f"{file.name}: {traceback.format_exc()}")
        self.longest = max(self.longest, time.process_time() - started)

    def finish(self, name):
        print(f"\n{name}: {self.outcomes.total()} Blueprints, {dict(self.outcomes)}, the longest {self.longest:.2f} s")
        assert list(self.faults) == [], "\n".join(self.faults.values())
        assert self.outcomes["results"] + self.outcomes["gaps"] > 0


def furnished(hall):
    """Places a Blueprint of each wiring that comes to an end, and gives those and the player's."""
    blueprints = [drawer(hall), swinging_door(hall), hall.coin()]
    for wire in (*WIRINGS, *UNKNOWNS):
        blueprint, graph, event = hall.usable_prop(f"BP_{wire.__name__}")
        wire(blueprint, graph, event)
        blueprints.append(blueprint)
    for index, blueprint in enumerate(blueprints):
        hall.place(blueprint, f"Prop{index}")
    gate, _ = hall.gate()
    button, pawn = hall.button(gate), hall.player()
    hall.place(button, "Button", Gate=hall.place(gate, "Gate"))
    pawn.component("Camera", "CameraComponent")
    graph = graphs.Graph(pawn)
    trace, hit = trace_from_the_camera(graph, graph.key("E"), 250.0)
    trace >> graph.call("Interact", hall.usable, kind="Message", target=hit)
    hall.project.save()
    return [blueprint.default.package for blueprint in (*blueprints, gate, button, pawn)]


def spans_in(data):
    package = Package(data, "")
    rows = [row for row in package._exports if row[5]]
    return [range(len(data)), *(range(row[6], row[6] + min(row[5], 4000)) for row in rows)]


def rewire(package, chance):
    """Changes a package's graphs so that they still read well, and gives a function that puts them back."""
    owners = [export.node for export in package.objects if hasattr(export, "node")]
    pins = [pin for node in owners for pin in node.pins]
    saved_pins = [(pin, {**vars(pin), "links": pin.links.copy()}) for pin in pins]
    saved_nodes = [(node.export, node.export.kind, node.export.properties.copy()) for node in owners]
    for _ in range(chance.choice((1, 2, 4, 8))):
        pin, export = chance.choice(pins), chance.choice(owners).export
        match chance.randrange(8):
            case 0 | 1:
                pin.links.insert(0, chance.choice([other for other in pins if other.is_output != pin.is_output]))
            case 2:
                pin.type, pin.default, pin.links = chance.choice(TYPES), chance.choice(DEFAULTS), []
            case 3:
                setattr(pin, *chance.choice([("name", chance.choice(pins).name), ("whole", chance.choice(pins))]))
            case 4:
                export.kind = Ref(f"/Script/BlueprintGraph.K2Node_{chance.choice(list(nodes.NODES))}")
            case 5:
                export.kind = Ref("/Script/BlueprintGraph.K2Node_MacroInstance")
                export.properties["MacroGraphReference"] = {
                    "MacroGraph": Ref(f"/Engine/M.M.{chance.choice(list(macros.MACROS))}")
                }
            case _:
                export.kind = Ref("/Script/BlueprintGraph.K2Node_CallFunction")
                parent = chance.choice([graphs.MATH, f"{graphs.ENGINE}.TimelineComponent"])
                export.properties["FunctionReference"] = {
                    "MemberName": Name(chance.choice(FUNCTIONS)),
                    "MemberParent": Ref(parent),
                }

    def put_back():
        for pin, values in saved_pins:
            vars(pin).update(values)
        for export, kind, properties in saved_nodes:
            export.kind, export.properties = kind, properties

    return put_back


@pytest.mark.parametrize("kind", ["bytes", "wires"])
def test_a_damaged_graph_gives_a_use_or_a_gap(project, kind):
    hall = Hall(project, partitioned=True)
    packages = furnished(hall)
    chance, trials = random.Random(f"{SEED} {kind}"), Trials(hall.level.file)
    for _ in range(0, INPUTS, batch := 8):
        package = chance.choice(packages)
        spans = spans_in(clean := package.to_bytes())
        for _ in range(batch):
            if kind == "bytes":
                data = damaged_binary(clean, chance, spans)
            else:
                put_back = rewire(package, chance)
                data = package.to_bytes()
                put_back()
            trials.after_writing(package.file, data)
        package.file.write_bytes(clean)
        trials.reading = trials.reading.reload(changed=[package.file])
    trials.finish(kind)


def with_each_class_lost(data):
    """Yields a package's bytes once for each export, with the class of that one pointing past the table."""
    package = Package(data, "")
    count, start = package.summary.exports
    size = _layouts(package.v4, package.v5)[1].size
    for position in range(start, start + count * size, size):
        yield data[:position] + struct.pack("<i", -100_000) + data[position + 4 :]


def test_an_object_whose_class_is_lost_gives_a_use_or_a_gap(project):
    hall = Hall(project, partitioned=True)
    first_prop, *_, gate, button, pawn = furnished(hall)
    trials = Trials(hall.level.file)
    for package in (first_prop, gate, button, pawn):
        for data in (*with_each_class_lost(clean := package.to_bytes()), clean):
            trials.after_writing(package.file, data)
    trials.finish("classes")
    assert trials.outcomes["gaps"] > 0


@pytest.mark.skipif(not GAMES.is_dir(), reason="the samples are not here")
@pytest.mark.parametrize("name", REAL)
def test_a_damaged_real_blueprint_gives_a_use_or_a_gap(name, tmp_path):
    source = next((GAMES / name).rglob(f"{REAL[name]}.uasset"))
    file = tmp_path / source.relative_to(GAMES)
    file.parent.mkdir(parents=True)
    shutil.copyfile(source, file)
    (tmp_path / name / "Game.uproject").write_text("{}")
    chance, trials = random.Random(f"{SEED} {name}"), Trials(file)
    spans = spans_in(clean := file.read_bytes())
    for _ in range(INPUTS // 6):
        trials.after_writing(file, damaged_binary(clean, chance, spans))
    trials.finish(name)
