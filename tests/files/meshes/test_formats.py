"""What is particular to each mesh format, and the causes for which a file is refused."""

import json

import assimp_py
import numpy as np
import pytest

from aimscope.api import InputError
from aimscope.files.meshes.mesh_files import load_mesh_file
from writer.mesh_files import Y_UP, Fbx, Gltf, Solid, binary_stl, box, gltf, obj, ply, text_stl

CUBE = box((0, 0, 0), (1, 1, 1))
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
BOARDS = box((0, 0, 0), (1, 4, 6)) + box((9, 0, 0), (10, 4, 6)) + box((1, 0, 5), (9, 4, 6))
STACK = box((0, 0, 0), (1, 1, 1)) + box((0, 0, 1), (1, 1, 2)) + box((1, 0, 1), (2, 1, 2))


WRITERS = {
    "fbx": lambda nodes: Fbx(nodes).binary(),
    "glb": lambda nodes: gltf(nodes).binary(),
    "obj": obj,
    "stl": text_stl,
}
WHOLE = {
    "text.fbx": Fbx({"A": CUBE}).text(),
    "binary.fbx": Fbx({"A": CUBE}).binary(),
    "a.glb": gltf({"A": CUBE}).binary(),
    "a.gltf": gltf({"A": CUBE}).text(),
    "text.ply": ply(CUBE),
    "binary.ply": ply(CUBE, "binary_little_endian"),
    "text.stl": text_stl({"A": CUBE}),
    "binary.stl": binary_stl(CUBE.fanned()),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("solids", [BOARDS, STACK])
def test_touching_hulls_stay_apart(read_mesh, suffix, solids):
    blurred = solids.unwelded()
    blurred.vertices[:] += np.random.default_rng(0).uniform(-1e-7, 1e-7, blurred.vertices.shape)
    for variant in (solids, solids.unwelded(), solids.fanned().unwelded(), blurred):
        hulls = read_mesh(f"a.{suffix}", WRITERS[suffix]({"A": CUBE, "UCX_A": variant}), part="collision").shapes
        assert [len(hull.mesh.vertices) for hull in hulls] == [8, 8, 8]


def test_two_collision_nodes_of_one_name_are_two_shapes(read_mesh):
    file = Fbx({"A": CUBE, "UBX_A": CUBE})
    file.node("UBX_A", box((5, 0, 0), (6, 1, 1)))
    assert [shape.size for shape in read_mesh("a.fbx", file.text(), part="collision").shapes] == [(0.5, 0.5, 0.5)] * 2


@pytest.mark.parametrize("suffix", WRITERS)
def test_only_collision_that_is_named_after_no_mesh_is_warned_of(read_mesh, suffix):
    sound = ["UCX_SM_Lamp", "ubx_sm_lamp_01", "USP_SM_Lamp.001", "UCX_SM_Lamp_LOD0_02"]
    nodes = dict.fromkeys(["SM_Lamp_LOD0", "SM_Lamp_LOD1", "UCX_SM_Lamp_LOD1", "UCX_Lamp_00", *sound], CUBE)
    shapes, (warning,) = read_mesh(f"a.{suffix}", WRITERS[suffix](nodes), part="collision")
    assert (len(shapes), warning.code) == (5, "stray-collision-node")
    assert "meshes: UCX_Lamp_00." in warning.message


@pytest.mark.parametrize("part", ["all", "visual"])
def test_only_the_first_child_of_a_lod_group_is_drawn(read_mesh, part):
    file = Fbx()
    group = file.node("Hatch", subclass="Null")
    file.add("NodeAttribute", "", "LodGroup", group)
    file.node("art:UCX_Hatch", box((0, 0, 0), (1, 1, 1)), group)
    file.node("Fine", CUBE, file.node("Z", parent=group, subclass="Null"))
    file.node("Coarse", box((0, 0, 0), (9, 9, 9)), file.node("A", parent=group, subclass="Null"))
    reading = read_mesh("a.fbx", file.binary(), part=part)
    assert (reading.box, reading.warnings) == ([0, -1, 0, 1, 0, 1], ())


def test_splines_points_and_loose_edges_are_passed_over(read_mesh):
    loose = CUBE + Solid(np.array([[50, 0, 0], [60, 0, 0]]), [[0, 1], [0]])
    file = Fbx({"A": loose, "Edge": Solid(SQUARE, [[0, 1]])})
    file.add("Geometry", "", "NurbsCurve", file.node("Path", subclass="NurbsCurve"))
    lines = gltf({"A": CUBE})
    lines.node(lines.primitive(box((0, 0, 0), (9, 9, 9))) | {"mode": 1}, scale=[5, 5, 5])
    files = {"a.fbx": file.text(), "a.obj": obj({"A": loose}) + b"l 9 10\np 9\n", "a.ply": ply(loose)}
    for name, data in (files | {"a.glb": lines.binary()}).items():
        reading = read_mesh(name, data, **({"unit": 1} if name == "a.glb" else {}))
        assert (reading.mesh.face_count, max(map(abs, reading.box)), reading.warnings) == (12, 1, ()), name


def test_a_curved_surface_is_not_left_out_silently(read_mesh):
    file = Fbx({"A": CUBE})
    file.add("Geometry", "", "NurbsSurface", file.node("Dome", subclass="NurbsSurface"))
    (warning,) = read_mesh("a.fbx", file.text()).warnings
    assert (warning.code, '"Dome"' in warning.message) == ("partial-mesh", True)


@pytest.mark.parametrize("order", range(6))
def test_fbx_pivots_and_orders_of_rotation_agree_with_assimp(read_mesh, tmp_path, order):
    chance, file, parent = np.random.default_rng(order), Fbx(axes=Y_UP), 0
    moves = ["Lcl Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"]
    moves += ["Lcl Rotation", "PreRotation", "PostRotation"]
    # assimp gives a geometric rotation its node's order, where Aimscope always takes X, Y and Z.
    geometric = ["GeometricTranslation", "GeometricRotation"][: 1 if order else 2]
    for name, solid, more in (("Above", None, []), ("A", CUBE, geometric)):
        properties = {key: chance.uniform(-90, 90, 3) for key in moves + more} | {"RotationOrder": order}
        properties |= {key: chance.uniform(0.5, 2, 3) for key in ["Lcl Scaling", "GeometricScaling"][: 1 + bool(more)]}
        parent = file.node(name, solid, parent, properties=properties)
    (tmp_path / "a.fbx").write_bytes(file.text())
    flags = assimp_py.Process_Triangulate | assimp_py.Process_PreTransformVertices
    loaded = assimp_py.import_file(str(tmp_path / "a.fbx"), flags)
    theirs = np.reshape(loaded.meshes[0].vertices, (-1, 3))[:, [0, 2, 1]]
    assert read_mesh("a.fbx", file.text()).box == pytest.approx([*theirs.min(axis=0), *theirs.max(axis=0)], abs=1e-3)


@pytest.mark.parametrize(("inheritance", "size"), [(0, [1, 1, 4]), (1, [4, 1, 1]), (2, [1, 1, 1])])
def test_the_three_ways_of_an_fbx_node_to_inherit_scale(read_mesh, inheritance, size):
    file = Fbx(axes=Y_UP)
    above = file.node("Above", properties={"Lcl Scaling": (4.0, 1.0, 1.0)})
    own = {"Lcl Translation": (2.0, 0.0, 0.0), "Lcl Rotation": (0.0, 0.0, -90.0), "InheritType": inheritance}
    file.node("A", CUBE, above, properties=own)
    low, high = read_mesh("a.fbx", file.text()).mesh.box()
    assert (low[0], (high - low).tolist()) == (8, size)


@pytest.mark.parametrize(("kind", "most"), [("int8", 127), ("uint8", 255), ("int16", 32767), ("uint16", 65535)])
@pytest.mark.parametrize("normalized", [True, False])
def test_quantized_gltf_positions(read_mesh, kind, most, normalized):
    file = Gltf()
    primitive = file.primitive(box((0, 0, 0), (most,) * 3), kind, normalized=normalized)
    file.node(primitive, parent=file.node(name="A"), scale=[2 if normalized else 2 / most] * 3)
    file.header["extensionsRequired"] = ["KHR_mesh_quantization", "KHR_texture_transform"]
    assert read_mesh("a.glb", file.binary()).box == [0, 0, 0, 200, 200, 200]


@pytest.mark.parametrize(("mode", "order"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_gltf_lists_strips_and_fans(read_mesh, mode, order):
    file = Gltf()
    file.node({"attributes": {"POSITION": file.accessor(SQUARE[order])}, "mode": mode})
    indexed = {"attributes": {"POSITION": file.accessor(SQUARE)}, "indices": file.accessor(order, "uint8")}
    file.node(indexed | {"mode": mode})
    reading = read_mesh("a.gltf", file.text())
    assert (reading.area, reading.mesh.face_normals().tolist()) == (20_000, [[0, 1, 0]] * 4)


def test_gltf_sparse_accessors_morph_weights_instances_and_skins(read_mesh):
    def reach(change, **keys):
        file = Gltf()
        primitive = file.primitive(CUBE)
        file.node(primitive, **keys | (change(file, primitive) or {}))
        return read_mesh("a.glb", file.binary()).box[3]

    def sparse(file, primitive):
        places = {"bufferView": file.view(np.uint8([2])), "componentType": 5121}
        changed = {"count": 1, "indices": places, "values": {"bufferView": file.view(np.float32([2, 1, 0]))}}
        file.header["accessors"][primitive["attributes"]["POSITION"]]["sparse"] = changed

    def morphed(file, primitive):
        primitive["targets"] = [{"POSITION": file.accessor([[4, 0, 0]] * 8)}]

    def copied(file, _):
        attributes = {"TRANSLATION": file.accessor([[0, 0, 0], [3, 0, 0]])}
        return {"extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}

    def skinned(file, primitive):
        file.header["skins"] = [{"joints": [file.node(translation=[4, 0, 0])]}]
        primitive["attributes"]["JOINTS_0"] = file.accessor([[0] * 4] * 8, "uint8")
        primitive["attributes"]["WEIGHTS_0"] = file.accessor([[1, 0, 0, 0]] * 8)

    found = [reach(sparse), reach(morphed, weights=[0.5]), reach(copied), reach(skinned, skin=0, scale=[9, 9, 9])]
    assert found == [200, 300, 400, 500]


def requiring(extension):
    """Returns a glTF file that requires an extension."""
    return json.dumps(json.loads(WHOLE["a.gltf"]) | {"extensionsRequired": [extension]}).encode()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.gltf", requiring("KHR_draco_mesh_compression"), "compressed with Draco"),
        ("a.gltf", requiring("EXT_meshopt_compression"), "compressed with meshopt"),
        ("a.gltf", requiring("ACME_bent_space"), "needs the extension ACME_bent_space"),
        ("a.gltf", WHOLE["a.gltf"].replace(b'"2.0"', b'"1.0"'), "it is glTF 1"),
        ("a.gltf", WHOLE["a.gltf"].replace(b'"bufferView"', b'"other"'), "has no data"),
        ("a.gltf", WHOLE["a.gltf"].replace(b'"count": 8', b'"count": 7'), "a vertex that is not there"),
        ("a.gltf", WHOLE["a.gltf"].replace(b'"meshes"', b'"other"'), "it is damaged, or is not GLTF"),
        ("a.fbx", Fbx({"A": CUBE}).text(6100), "it is FBX 6"),
        ("a.fbx", Fbx({"A": CUBE}).binary(6100), "it is FBX 6"),
        ("a.fbx", WHOLE["text.fbx"].replace(b"a: 0.0", b"a: 0,0"), "line 25 declares 24 numbers, and holds 25"),
        ("a.fbx", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.ply", WHOLE["text.ply"].replace(b"face 6", b"face 5"), "more than its header declares"),
        ("a.ply", WHOLE["text.ply"].replace(b"7 1.0", b"7 1,0"), "line 13 has a comma"),
        ("a.ply", WHOLE["text.ply"].replace(b"4 4 5", b"4 -1 5"), "a vertex that is not there"),
        ("a.stl", WHOLE["text.stl"].replace(b"1.0", b"1,0"), "line 5 has a comma"),
        ("a.stl", WHOLE["binary.stl"] + b"\1" * 50, "more than the 12 triangles"),
        ("a.obj", b"", "it is empty"),
        ("a.obj", obj({"A": CUBE}).replace(b"f 1 4", b"f 1\n4"), "line 11 has only numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(read_mesh, name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_mesh(name, data)


@pytest.mark.parametrize("name", WHOLE)
def test_a_file_that_is_cut_short_says_so(read_mesh, name):
    data = WHOLE[name]
    for length in range(90, len(data) - 4, 13):
        with pytest.raises(InputError, match="cut short"):
            read_mesh(name, data[:length])


@pytest.mark.parametrize("name", ["a.obj", "a.gltf", "text.fbx", "text.ply", "text.stl"])
def test_text_as_people_save_it_reads_alike(read_mesh, name):
    text = (WHOLE.get(name) or b"# T\xc3\xbcr\n" + obj({"A": CUBE}).replace(b"f 1 4", b"f 1 \\\n4")).decode()
    saved = [text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")]
    saved += [text.replace("\n", end).encode() for end in ("\r\n", "\r", "  \n")]
    clean = read_mesh(name, text.encode()).mesh.corners().tolist()
    assert len(clean) == 12
    assert [read_mesh(name, data).mesh.corners().tolist() == clean for data in saved] == [True] * 6


@pytest.mark.parametrize(
    ("headings", "kept"),
    [
        (["o Table", "o Lamp_LOD1"], [0, 1]),
        (["o Crate", "o Crate_LOD1"], [0]),
        (["o Body_LOD0", "o Merged_LOD1"], [0]),
        (["g Crate_LOD0 parent", "g Crate_LOD1 parent"], [0]),
        (["o Crate_LOD0\ng Crate_LOD0_Wood", "o Crate_LOD1\ng Crate_LOD1_Wood"], [0]),
        (["o Crate_LOD1.001", "o Crate_LOD0.001"], [1]),
    ],
)
def test_a_level_of_detail_goes_only_where_there_is_a_finer_one(write_scene, headings, kept):
    text = "".join(f"{line}\nv {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf -3 -2 -1\n" for x, line in enumerate(headings))
    assert [node.mesh.vertices[0, 0] for node in load_mesh_file(write_scene(text, "a.obj"), 1, "z").nodes] == kept


TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
PLY_HEADER = "ply\nformat ascii 1.0\nelement vertex 3\n" + "".join(f"property float {axis}\n" for axis in "xyzw")
PLY_HEADER += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"


@pytest.mark.parametrize(
    ("name", "text", "node_names", "codes"),
    [
        ("maya.obj", f"g kit:A\n{TRIANGLE}g kit:UCX_A_01\n{TRIANGLE}", ["A", "UCX_A_01"], []),
        ("blender.obj", f"o A_Cube\n{TRIANGLE}o UCX_A_01_Cube.001\n{TRIANGLE}", ["A_Cube", "UCX_A_01_Cube.001"], []),
        ("bow tie.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3 4\n", [""], ["crossed-polygon"]),
        ("named.stl", f"solid vertex test\n{FACET}endsolid vertex test\n", [""], []),
        ("normals.ply", f"{PLY_HEADER}0 0 0 -nan(ind)\n1 0 0 -1.#IND\n0 1 0 1.#QNAN0\n3 0 1 2\n", [""], []),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_what_artists_tools_write(write_scene, name, text, node_names, codes):
    found = load_mesh_file(write_scene(text, name), 1, "z")
    assert ([node.name for node in found.nodes], [code for code, _ in found.warnings]) == (node_names, codes)


@pytest.mark.parametrize("comment", [b"solid cube", b"W\xfcrfel \xff\xfe"])
def test_a_binary_stl_may_have_an_odd_comment_and_padding_at_its_end(read_mesh, comment):
    plain = WHOLE["binary.stl"]
    odd = comment.ljust(80) + plain[80:] + b"\r\n" + bytes(120)
    assert read_mesh("a.stl", odd).mesh.corners().tolist() == read_mesh("a.stl", plain).mesh.corners().tolist()


def test_a_binary_stl_without_triangles_says_so(read_mesh):
    with pytest.raises(InputError, match="it holds no triangles"):
        read_mesh("a.stl", bytes(84))
