BLUEPRINT = """Begin Map
Begin Level
Begin Actor Class=/Game/BP_Door.BP_Door_C Name=Door_1
Begin Object Class=/Script/Engine.StaticMeshComponent Name="Leaf"
End Object
Begin Object Name="Leaf"
StaticMesh=StaticMesh'/Game/Leaf.Leaf'
End Object
RootComponent="Leaf"
End Actor
End Level
End Map
"""
TRIANGLE_OF_NO_UNIT = """solid shard
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 10 0 0
vertex 0 10 0
endloop
endfacet
endsolid shard
"""


def remedy_under(heading, out):
    return out.partition(f"\n{heading}:\n")[2].partition("To supply it: ")[2].partition("\n")[0]


def test_opening_the_project_is_recommended_first(aimscope, write_scene, tmp_path):
    files = [write_scene(BLUEPRINT, "door.t3d"), write_scene(TRIANGLE_OF_NO_UNIT, "shard.stl")]
    status, out, _ = aimscope("import", *files, "-o", tmp_path / "out.scene.json")
    assert status == 0
    assert remedy_under("Blueprint defaults", out).startswith("Open the Unreal project")
    assert remedy_under("Assumed", out).startswith("Open the Unreal project")
