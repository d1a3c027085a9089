"""Seeded random scenes, with every kind of shape, profile and transform."""

from aimscope.geometry.transforms import Pose, look_at
from builders import capability
from oracle import PROFILES


def vector(chance, low, high):
    return [chance.uniform(low, high) for _ in range(3)]


def random_shape(chance):
    points = [vector(chance, -30, 30) for _ in range(8)]
    faces = [chance.sample(range(8), 3) for _ in range(chance.randint(1, 9))]
    forms = {
        "box": vector(chance, 2, 30),
        "sphere": chance.uniform(2, 30),
        "capsule": [chance.uniform(2, 20), chance.uniform(2, 40)],
        "cylinder": [chance.uniform(2, 20), chance.uniform(2, 30)],
        "convex": points,
        "triangles": {"vertices": points, "faces": faces, "doubleSided": chance.random() < 0.3},
    }
    form = chance.choice(list(forms))
    return {form: forms[form], "location": vector(chance, -15, 15), "rotation": vector(chance, -180, 180)}


def random_transform(chance, reach):
    scale = [factor * chance.choice([1, 1, -1]) for factor in vector(chance, 0.5, 1.6)]
    return {"location": vector(chance, -reach, reach), "rotation": vector(chance, -180, 180), "scale": scale}


def random_actor(chance, name):
    primitives = []
    for number in range(chance.randint(1, 3)):
        primitive = {"id": f"p{number}", **random_transform(chance, 30)}
        primitive["collision"] = [random_shape(chance) for _ in range(chance.randint(1, 2))]
        primitive["profile"] = chance.choice([*PROFILES, "BlockAll"])
        if number and chance.random() < 0.7:
            primitive["parent"] = f"p{chance.randrange(number)}"
        if chance.random() < 0.2:
            primitive["bounds"] = {"center": vector(chance, -10, 10), "extent": vector(chance, 5, 50)}
        elif chance.random() < 0.2:
            primitive["visual"] = [random_shape(chance)]
        primitives.append(primitive)
    scopes = chance.choices(["actor", *(each["id"] for each in primitives)], k=chance.choice([0, 1, 1, 2]))
    capabilities = [capability(scope=scope, Priority=chance.randint(-1, 2)) for scope in scopes]
    return {"id": name, **random_transform(chance, 110), "primitives": primitives, "capabilities": capabilities}


def random_settings(chance):
    return {
        "InteractionRadius": chance.choice([200, 120, 300]),
        "ShortCircuitRadius": chance.choice([60, 0, 150]),
        "MinAimDot": chance.choice([0.85, 0.5, -1]),
        "FocusSwitchHysteresis": chance.choice([0.1, 0.5, 0]),
        "ranking": chance.choice(["three-bucket", "three-bucket", "merged-hits", "no-bounds"]),
        "hysteresis": chance.choice(["angular", "ratio"]),
    }


def random_trace(chance):
    return {
        "picker": "trace",
        "TraceLength": chance.choice([200, 90, 400]),
        "TraceRadius": chance.choice([0, 0, 4, 25]),
        "TraceChannel": chance.choice(["Visibility", "Visibility", "Camera", "WorldStatic,PhysicsBody"]),
    }


def random_scene(chance):
    return {"actors": [random_actor(chance, f"A{number}") for number in range(chance.randint(2, 9))]}


def random_view(chance, document):
    eye = tuple(vector(chance, -150, 150))
    pitch, yaw, _ = look_at(eye, chance.choice(document["actors"])["location"])
    return Pose(eye, (pitch + chance.gauss(0, 12), yaw + chance.gauss(0, 12), chance.uniform(-90, 90)))
