"""The order in which a definition's capabilities start, and what a mesh's visibility implies."""

from aimscope.scene.definitions.objects import Definition, MeshEntry


def start_order(definition: Definition) -> list[str]:
    """Returns a line of text for each of a definition's capabilities that says when it starts, earliest first.

    SkeletalAssembly is attached first. Capabilities aimed at a mesh with a role wait until it is ready.
    """
    meshes_with_roles = {mesh.id for mesh in definition.meshes if mesh.role}
    is_assembled = any(capability.type.name == "SkeletalAssembly" for capability in definition.capabilities)
    first, at_once, waiting = [], [], []
    for capability in definition.capabilities:
        title = f"{capability.type.name} on {capability.scope}"
        if capability.type.name == "SkeletalAssembly":
            first.append(f"{title}: attached first")
        elif is_assembled and capability.scope in meshes_with_roles:
            waiting.append(f"{title}: once the assembly is ready")
        else:
            at_once.append(f"{title}: at once")
    return [*first, *at_once, *waiting]


def implications(mesh: MeshEntry) -> list[str]:
    """Returns a phrase for each thing that a mesh's role and visibility imply in the game."""
    phrases = []
    if mesh.visibility:
        phrases.append("its pose always ticks")
    if mesh.visibility == "OwnerOnly" or mesh.role.casefold() == "head":
        phrases.append("drawn in first person")
    return phrases
