"""The order in which a definition's capabilities start, and what a mesh's visibility implies."""

from aimscope.definitions.objects import Definition, MeshEntry


def start_order(definition: Definition) -> list[str]:
    """The order in which a definition's capabilities start, in words.

    SkeletalAssembly is attached first. Capabilities aimed at a mesh with a role wait until it is ready.
    """
    roles = {mesh.id for mesh in definition.meshes if mesh.role}
    assembled = any(capability.type.name == "SkeletalAssembly" for capability in definition.capabilities)
    stages = []
    for capability in definition.capabilities:
        if capability.type.name == "SkeletalAssembly":
            stage = (0, "attached first")
        else:
            stage = (2, "once the assembly is ready") if assembled and capability.scope in roles else (1, "at once")
        stages.append((stage[0], f"{capability.type.name} on {capability.scope}: {stage[1]}"))
    return [text for _, text in sorted(stages, key=lambda stage: stage[0])]


def implications(mesh: MeshEntry) -> list[str]:
    """What a mesh's kind, role and visibility imply in the game, in words."""
    first_person = mesh.visibility == "OwnerOnly" or mesh.role.casefold() == "head"
    return [
        *(["its pose always ticks"] if mesh.visibility else []),
        *(["drawn in first person"] if first_person else []),
    ]
