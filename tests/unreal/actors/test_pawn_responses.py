"""A thing stops the player only if it blocks pawns, and the pawn blocks its object type."""

import pytest

from aimscope.editing.opening import load_scene
from writer.assets import profile
from writer.package import Name

CHANNEL = '+DefaultChannelResponses=(Channel=ECC_GameTraceChannel3,{}bTraceType=False,Name="Indoor")\n'
IGNORED, BLOCKED = CHANNEL.format("DefaultResponse=ECR_Ignore,"), CHANNEL.format("")
PAWN = '+EditProfiles=(Name="Pawn",CustomResponses=((Channel="{}",Response=ECR_{})))\n'
CLOTH = '+Profiles=(Name="Cloth",CollisionEnabled=QueryOnly,ObjectTypeName="Indoor")\n'
CUSTOM = {"BodyInstance": {"CollisionProfileName": Name("Custom"), "ObjectType": Name("ECC_GameTraceChannel3")}}


@pytest.mark.parametrize(
    ("lines", "body", "blocks"),
    [
        (IGNORED, CUSTOM, False),
        (BLOCKED, CUSTOM, True),
        (IGNORED + CLOTH, profile("Cloth"), False),
        (IGNORED + PAWN.format("Indoor", "Block"), CUSTOM, True),
        (PAWN.format("Indoor", "Overlap") + BLOCKED, CUSTOM, False),
        (PAWN.format("PhysicsBody", "Ignore"), profile("PhysicsActor"), False),
        (PAWN.format("PhysicsBody", "Ignore"), profile("BlockAll"), True),
    ],
)
def test_both_sides_must_block(project, lines, body, blocks):
    project.texts["Config/DefaultEngine.ini"] = f"[/Script/Engine.CollisionProfile]\n{lines}"
    level = project.map("Flat")
    level.mesh("Curtain", project.cube, bUseDefaultCollision=False, **body)
    project.save()
    found = load_scene(level.file).roster["Curtain"].primitives[0].geometry.profile
    assert (found.blocks_pawn, found.blocks_visibility) == (blocks, True)
