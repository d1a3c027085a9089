"""The targeting rules by brute force, straight from a scene's JSON. It shares no code with the product.

It also goes about things differently: boxes and hulls become world-space triangles, and round shapes are searched.
"""

import math
from itertools import product

import numpy as np
from scipy.spatial import ConvexHull

PROFILES = {
    "NoCollision": (None, False),
    "BlockAll": ("WorldStatic", True),
    "BlockAllDynamic": ("WorldDynamic", True),
    "Trigger": ("WorldDynamic", False),
    "PhysicsActor": ("PhysicsBody", True),
    "Pawn": ("Pawn", False),
    "Vehicle": ("Vehicle", True),
}
CORNERS = np.array(list(product((-1, 1), repeat=3)))
RANKS = {"Collision": 2, "Bounds": 1, "None": 0}


def single(value):
    return float(np.float32(value))


def turn(rotation):
    pitch, yaw, roll = np.radians(rotation)
    about_z = [[math.cos(yaw), -math.sin(yaw), 0], [math.sin(yaw), math.cos(yaw), 0], [0, 0, 1]]
    about_y = [[math.cos(pitch), 0, -math.sin(pitch)], [0, 1, 0], [math.sin(pitch), 0, math.cos(pitch)]]
    about_x = [[1, 0, 0], [0, math.cos(roll), math.sin(roll)], [0, -math.sin(roll), math.cos(roll)]]
    return np.array(about_z) @ about_y @ about_x


def frame_of(entry):
    location, scale = np.array(entry.get("location", [0, 0, 0])), np.array(entry.get("scale", [1, 1, 1]))
    return location, turn(entry.get("rotation", [0, 0, 0])), scale


def under(parent, child):
    location, rotation, scale = parent
    mirror = np.diag(np.sign(scale))
    return rotation @ (scale * child[0]) + location, rotation @ mirror @ child[1] @ mirror, scale * child[2]


def nearest_on_segments(point, starts, ends):
    edges = ends - starts
    share = ((point - starts) * edges).sum(-1) / np.maximum((edges * edges).sum(-1), 1e-30)
    return starts + edges * np.clip(share, 0, 1)[..., None]


def ray_capsules(origin, direction, starts, ends, radius):
    """The first hit on the balls at the starts and on the tubes between the ends, from outside them all."""
    lengths = np.linalg.norm(ends - starts, axis=1)
    axes = (ends - starts) / np.maximum(lengths, 1e-30)[:, None]
    first = math.inf
    for along in (np.zeros_like(axes), axes):  # A ball is a tube with no axis to leave out.
        offset = origin - starts
        across = direction - along * (along @ direction)[:, None]
        offset_across = offset - along * (along * offset).sum(1)[:, None]
        a = np.maximum((across * across).sum(1), 1e-30)
        b = (across * offset_across).sum(1)
        root = b * b - a * ((offset_across * offset_across).sum(1) - radius**2)
        t = (-b - np.sqrt(np.abs(root))) / a
        share = ((offset + t[:, None] * direction) * along).sum(1)
        first = min(first, t[(root >= 0) & (t >= 0) & (share >= 0) & (share <= lengths)].min(initial=math.inf))
    return first


class Faces:
    def __init__(self, corners, solid, double_sided=False):
        self.corners, self.solid, self.double_sided = corners, solid, double_sided
        self.normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])

    def holds(self, point):
        return self.solid and (((point - self.corners[:, 0]) * self.normals).sum(1) <= 0).all()

    def _meet(self, origin, directions):
        a, b, c = self.corners.transpose(1, 0, 2)
        system = np.stack([b - a, c - a, -np.broadcast_to(directions, a.shape)], axis=2)
        solvable = np.abs(np.linalg.det(system)) > 1e-12
        system[~solvable] = np.eye(3)
        u, v, t = np.linalg.solve(system, (origin - a)[..., None])[..., 0].T
        return t, solvable & (u >= -1e-10) & (v >= -1e-10) & (u + v <= 1 + 1e-10)

    def ray(self, origin, direction):
        if self.holds(origin):
            return 0.0
        t, inside = self._meet(origin, direction)
        return t[inside & (t >= 0) & (self.double_sided | (self.normals @ direction < 0))].min(initial=math.inf)

    def sweep(self, origin, direction, radius):
        """A swept sphere is a ray against the faces, edges and corners, each grown by its radius."""
        if math.dist(self.closest(origin), origin) <= radius:
            return 0.0
        lift = (self.normals * radius / np.linalg.norm(self.normals, axis=1)[:, None])[:, None]
        lifted = Faces(np.concatenate([self.corners + lift, self.corners - lift]), False, True)
        starts, ends = self.corners.reshape(-1, 3), np.roll(self.corners, 1, axis=1).reshape(-1, 3)
        return min(lifted.ray(origin, direction), ray_capsules(origin, direction, starts, ends, radius))

    def closest(self, point):
        if self.holds(point):
            return point
        t, inside = self._meet(point, self.normals)
        on_edges = nearest_on_segments(point, self.corners, np.roll(self.corners, 1, axis=1)).reshape(-1, 3)
        options = np.concatenate([on_edges, (point + self.normals * t[:, None])[inside]])
        return options[np.linalg.norm(options - point, axis=1).argmin()]


class Round:
    solid = True

    def __init__(self, start, end, radius):
        self.start, self.end, self.radius = start, end, radius

    def _gaps(self, points):
        return np.linalg.norm(points - nearest_on_segments(points, self.start, self.end), axis=-1) - self.radius

    def ray(self, origin, direction):
        if self._gaps(origin) <= 0:
            return 0.0
        low, high = 0.0, 2000.0
        for _ in range(9):  # The gap is convex along the ray: narrow in on its first zero, or else its lowest point.
            samples = np.linspace(low, high, 101)
            gaps = self._gaps(origin + samples[:, None] * direction)
            best = (gaps <= 0).argmax() if gaps.min() <= 0 else gaps.argmin()
            low, high = samples[max(best - 1, 0)], samples[best if gaps[best] <= 0 else min(best + 1, 100)]
        return high if gaps.min() <= 1e-9 else math.inf

    def sweep(self, origin, direction, radius):
        return Round(self.start, self.end, self.radius + radius).ray(origin, direction)

    def closest(self, point):
        spine = nearest_on_segments(point, self.start, self.end)
        return point if self._gaps(point) <= 0 else spine + (point - spine) * self.radius / math.dist(point, spine)


def solid_around(points):
    corners = points[ConvexHull(points).simplices]
    inward = ((corners[:, 0] - points.mean(0)) * Faces(corners, True).normals).sum(1) < 0
    corners[inward] = corners[inward][:, ::-1]
    return Faces(corners, True)


def own_points(shape):
    """In the primitive's space. Those of a round shape span its tight box."""
    location, rotation, _ = frame_of(shape)
    if "sphere" in shape or "capsule" in shape:
        radius, half = shape.get("capsule") or [shape["sphere"]] * 2
        radius = min(radius, half)
        ends = [location + rotation[:, 2] * side * (half - radius) for side in (-1, 1)]
        return np.concatenate([end + CORNERS * radius for end in ends])
    if "cylinder" in shape:
        radius, half = shape["cylinder"]
        angles = np.arange(32) * math.tau / 32
        points = [(radius * math.cos(a), radius * math.sin(a), z) for a in angles for z in (-half, half)]
    else:
        points = CORNERS * shape["box"] if "box" in shape else shape.get("convex") or shape["triangles"]["vertices"]
    return np.array(points) @ rotation.T + location


def place(shape, frame):
    center, rotation, _ = under(frame, frame_of(shape))
    stretch = np.abs(frame[2])
    if "box" in shape:
        return solid_around((CORNERS * shape["box"] * stretch) @ rotation.T + center)
    if "sphere" in shape:
        return Round(center, center, shape["sphere"] * stretch.min())
    if "capsule" in shape:
        half = shape["capsule"][1] * stretch[2]
        radius = min(shape["capsule"][0] * stretch[:2].max(), half)
        return Round(center - rotation[:, 2] * (half - radius), center + rotation[:, 2] * (half - radius), radius)
    points = (own_points(shape) * frame[2]) @ frame[1].T + frame[0]
    if "triangles" not in shape:
        return solid_around(points)
    corners = points[shape["triangles"]["faces"]]
    return Faces(corners[:, ::-1] if frame[2].prod() < 0 else corners, False, shape["triangles"]["doubleSided"])


class Primitive:
    def __init__(self, actor, entry, frame):
        self.actor, self.id = actor["id"], entry["id"]
        self.profile = entry["profile"]
        self.object_type, self.blocks = PROFILES[self.profile]
        self.shapes = [place(shape, frame) for shape in entry["collision"]] if self.object_type else []
        self.is_target = any(self.id in capability["scope"] for capability in actor["capabilities"])
        points = np.concatenate([own_points(shape) for shape in entry.get("visual") or entry["collision"]])
        tight = {"center": (points.min(0) + points.max(0)) / 2, "extent": np.ptp(points, axis=0) / 2}
        box = entry.get("bounds", tight)
        corners = ((CORNERS * box["extent"] + box["center"]) * frame[2]) @ frame[1].T + frame[0]
        self.low, self.high = corners.min(0), corners.max(0)

    def ray(self, origin, direction):
        return min((shape.ray(origin, direction) for shape in self.shapes), default=math.inf)

    def sweep(self, origin, direction, radius):
        if not radius:
            return self.ray(origin, direction)
        return min((shape.sweep(origin, direction, radius) for shape in self.shapes), default=math.inf)

    def is_on(self, channel):
        of_traces = {"Visibility": self.blocks, "Camera": self.profile != "Trigger"}
        return of_traces.get(channel, self.object_type in channel.split(","))

    def ray_bounds(self, eye, forward):
        outside = np.clip(eye, self.low, self.high) - eye
        if not outside.any():
            return 0.0
        times = [outside[axis] / forward[axis] for axis in range(3) if outside[axis]]
        point = eye + forward * max(times)
        hits = min(times) > 0 and (point >= self.low - 0.1).all() and (point <= self.high + 0.1).all()
        return max(times) if hits else math.inf

    def score(self, eye, forward, settings):
        radius = settings["InteractionRadius"]
        if (t := self.ray(eye, forward)) <= radius:
            kind, point = "Collision", eye + forward * t
        elif settings["ranking"] != "no-bounds" and (t := self.ray_bounds(eye, forward)) <= radius:
            kind, point = "Bounds", eye + forward * t
        else:
            points = [shape.closest(eye) for shape in self.shapes if shape.solid] or [(self.low + self.high) / 2]
            kind, point = "None", min(points, key=lambda point: math.dist(point, eye))
        distance = math.dist(eye, point)
        aim = single(forward @ (point - eye) / distance) if distance > 1e-4 else 1.0
        rank = min(RANKS[kind], 1) if settings["ranking"] == "merged-hits" else RANKS[kind]
        return {
            "actor": self.actor,
            "primitive": self.id,
            "hitKind": kind,
            "point": point,
            "distance": single(distance),
            "aimDot": aim,
            "blockedBy": None,
            "order": (not self.is_target, -rank, -aim if kind == "None" else single(distance)),
        }


class Oracle:
    def __init__(self, document):
        self.actors = {actor["id"]: actor for actor in document["actors"]}
        self.primitives = []
        for actor in document["actors"]:
            frames = {None: frame_of(actor)}
            for entry in actor["primitives"]:
                frames[entry["id"]] = under(frames[entry.get("parent")], frame_of(entry))
                self.primitives.append(Primitive(actor, entry, frames[entry["id"]]))

    def _way_of_use(self, actor):
        capabilities = self.actors[actor]["capabilities"]
        ways = [each["properties"]["By"] for each in capabilities if each["type"] == "Use"]
        return ways[0] if ways else "aim" if capabilities else None

    def traced(self, location, rotation, settings):
        """Under the picker `trace`: the first hit's distance, and each primitive that is aimed at and hit there."""
        eye, forward = np.array(location), turn(rotation)[:, 0]
        on_the_channel = [each for each in self.primitives if each.is_on(settings["TraceChannel"])]
        hits = {each: each.sweep(eye, forward, settings["TraceRadius"]) for each in on_the_channel}
        first = min(hits.values(), default=math.inf)
        if first > settings["TraceLength"]:
            return None, []
        tied = [each for each, reach in hits.items() if reach <= first + 1e-4]
        return first, [f"{each.actor}/{each.id}" for each in tied if self._way_of_use(each.actor) == "aim"]

    def touched(self, center, radius, half_height):
        """The actors whose triggers an upright capsule comes within half a centimetre of."""
        up, span = np.array([0.0, 0.0, 1.0]), half_height - radius
        found = set()
        for actor in (actor for actor in self.actors if self._way_of_use(actor) == "touch"):
            colliding = [each for each in self.primitives if each.actor == actor and each.shapes]
            triggers = [each for each in colliding if each.profile == "Trigger"] or colliding
            if any(each.sweep(center - up * span, up, radius + 0.5) <= 2 * span for each in triggers):
                found.add(actor)
        return found

    def _gate(self, score, eye, settings):
        if score["aimDot"] < single(settings["MinAimDot"]):
            return "aim-rejected"
        if score["distance"] > min(settings["ShortCircuitRadius"], settings["InteractionRadius"]):
            length = math.dist(eye, score["point"])
            hits = [
                (each.ray(eye, (score["point"] - eye) / length), each.actor) for each in self.primitives if each.blocks
            ]
            reach, actor = min(hits, key=lambda hit: hit[0], default=(math.inf, None))
            if reach < length - 1e-4 and actor != score["actor"]:
                score["blockedBy"] = actor
                return "los-rejected"
        return "outranked"

    def _ranking(self, score):
        priorities = [int(each["properties"]["Priority"]) for each in self.actors[score["actor"]]["capabilities"]]
        return (*score["order"][1:], score["distance"], -max(priorities), list(self.actors).index(score["actor"]))

    def resolve(self, location, rotation, incumbent, settings):
        eye, forward = np.array(location), turn(rotation)[:, 0]
        gathered = [
            each
            for each in self.primitives
            if each.object_type != "Vehicle"
            and any(math.dist(shape.closest(eye), eye) <= settings["InteractionRadius"] for shape in each.shapes)
        ]
        best = {}
        for each in gathered:
            if self._way_of_use(each.actor) == "aim":
                new, old = each.score(eye, forward, settings), best.get(each.actor)
                nearer = old and new["order"] == old["order"] and new["distance"] < old["distance"] - 1e-4
                if old is None or new["order"] < old["order"] or nearer:
                    best[each.actor] = new
        for score in best.values():
            score["verdict"] = self._gate(score, eye, settings)
        passed = sorted((score for score in best.values() if score["verdict"] == "outranked"), key=self._ranking)
        decided_by = "only-candidate" if passed else None
        if passed:
            passed[0]["verdict"] = "winner"
        if len(passed) > 1:
            names = [
                "bucket",
                "aim" if passed[0]["hitKind"] == "None" else "hit-distance",
                "distance",
                "priority",
                "id",
            ]
            steps = zip(names, self._ranking(passed[0]), self._ranking(passed[1]), strict=True)
            decided_by = next(name for name, first, second in steps if first != second)
        return {
            "overlaps": len(gathered),
            "actors": passed + [score for score in best.values() if score["verdict"].endswith("rejected")],
            "decidedBy": decided_by,
            "hysteresis": hysteresis(passed, incumbent, settings),
        }


def hysteresis(passed, incumbent, settings):
    old = next((score for score in passed if score["actor"] == incumbent), None)
    if incumbent is None or old is None:
        return "no-incumbent" if incumbent is None else "incumbent-lost"
    new, h = passed[0], settings["FocusSwitchHysteresis"]
    if old is new:
        return "same-actor"
    if old["order"][1] != new["order"][1]:
        return "cross-bucket"
    if old["hitKind"] != "None":
        kept = old["distance"] <= new["distance"] * (1 + h)
    elif settings["hysteresis"] == "ratio":
        kept = old["aimDot"] >= new["aimDot"] * (1 - h)
    else:
        kept = math.acos(old["aimDot"]) <= math.acos(new["aimDot"]) + h * math.acos(single(settings["MinAimDot"]))
    return "kept" if kept else "switched"
