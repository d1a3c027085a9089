"""The materials of the bundled example project."""

from writer.materials import material

_COLORS = {
    "Boards": "#a57a4e",
    "Plaster": "#e3d9c3",
    "Whitewash": "#d5dde0",
    "Tiles": "#a5533c",
    "Walnut": "#7a4f31",
    "Oak": "#b98a55",
    "BluePaint": "#3f6d94",
    "Brass": "#e0b545",
    "Iron": "#44474d",
    "Lamplight": "#ffe6a0",
    "Pine": "#c9ab7c",
    "Bark": "#604632",
    "Needles": "#3c6b45",
}
_OF_THE_SOLIDS = {
    "SM_Floor": ["Boards"],
    "SM_Wall": ["Plaster"],
    "SM_WallDoor": ["Whitewash"],
    "SM_WallWindow": ["Plaster"],
    "SM_Roof": ["Tiles"],
    "SM_Door": ["BluePaint", "Brass"],
    "SM_Dresser": ["Walnut"],
    "SM_Drawer": [*["Pine"] * 5, "BluePaint", "Brass"],
    "SM_Key": ["Brass"],
    "SM_Table": ["Oak", "Walnut"],
    "SM_Stool": ["Oak", "Walnut"],
    "SM_Lantern": ["Lamplight", "Iron"],
    "SM_Chest": ["Tiles"],
    "SM_ChestLid": ["Walnut"],
    "SM_Crate": ["Pine"],
    "SM_Fence": ["Whitewash"],
    "SM_Pine": ["Bark", "Needles"],
}


def cottage_materials(project):
    """Writes them, and gives for each mesh's name the `materials` of its solids."""
    paths = {name: material(project, f"M_{name}", color) for name, color in _COLORS.items()}
    return {mesh: [paths[name] for name in names] for mesh, names in _OF_THE_SOLIDS.items()}
