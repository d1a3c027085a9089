"""Collision settings: what a component saves, and the project's profiles that give it a meaning."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from aimscope.definitions.profiles import OBJECT_TYPES, PROFILES, Profile
from aimscope.unreal.objects import Properties

_NO_QUERIES = ("nocollision", "physicsonly", "probeonly")


class BodySettings(NamedTuple):
    """A BodyInstance as it is saved, over the profile of its class. Empty text is a field that was not saved."""

    default: str
    profile: str = ""
    enabled: str = ""
    object_type: str = ""
    responses: tuple[bool, bool] | None = None
    """Whether it blocks Visibility, and pawns."""


OFF = BodySettings("NoCollision")


def read_body(fields: Properties, default: str) -> BodySettings:
    if not fields.values:
        return BodySettings(default)
    responses = None
    if "responsearray" in (listed := fields.struct("collisionresponses")):  # It leaves out the channels that block.
        given = {
            each.text("channel").lower(): each.enum("response", "ecr_block") for each in listed.structs("responsearray")
        }
        responses = (given.get("visibility", "ecr_block") == "ecr_block", given.get("pawn", "ecr_block") == "ecr_block")
    return BodySettings(
        default,
        fields.text("collisionprofilename"),
        fields.enum("collisionenabled"),
        fields.enum("objecttype"),
        responses,
    )


class _Preset(NamedTuple):
    """One of the engine's or the project's collision presets."""

    name: str
    has_queries: bool
    object_type: str
    blocks_visibility: bool
    blocks_pawn: bool

    def responding(self, listed: Any) -> "_Preset":
        entries = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        blocks = {
            str(each.get("channel")).lower(): str(each.get("response", "ECR_Block")).lower() == "ecr_block"
            for each in entries
        }
        return self._replace(
            blocks_visibility=blocks.get("visibility", self.blocks_visibility),
            blocks_pawn=blocks.get("pawn", self.blocks_pawn),
        )

    def as_profile(self) -> Profile:
        if not self.has_queries:
            return Profile(None, False, False, name=self.name)
        unseen = self.name in PROFILES and PROFILES[self.name].unseen
        return Profile(self.object_type, self.blocks_visibility, self.blocks_pawn, unseen, self.name)


class CollisionProfiles:
    """The engine's profiles, with the changes that `lines` of a project's ini make. With None, those of ALIS."""

    def __init__(self, lines: Iterable[tuple[str, dict[str, Any]]] | None = None) -> None:
        presets = self._presets = {
            name.lower(): _Preset(
                name,
                bool(each.object_type),
                each.object_type or "WorldStatic",
                each.blocks_visibility,
                each.blocks_pawn or not each.object_type,
            )
            for name, each in PROFILES.items()
        }
        self._channels = {f"ecc_{name.lower()}": name for name in OBJECT_TYPES}
        self._renamed: dict[str, str] = {}
        if lines is not None:
            presets["ragdoll"] = presets["ragdoll"]._replace(blocks_visibility=False)
        # Edits apply after all definitions, wherever they stand.
        for key, fields in sorted(lines or (), key=lambda line: line[0] == "editprofiles"):
            name, responses = str(fields.get("name", "")), fields.get("customresponses")
            if key == "profiles":
                has_queries = str(fields.get("collisionenabled", "NoCollision")).lower() not in _NO_QUERIES
                object_type = str(fields.get("objecttypename") or "WorldStatic")
                object_type = self._channels.get(f"ecc_{object_type.lower()}", object_type)
                presets[name.lower()] = _Preset(name, has_queries, object_type, True, True).responding(responses)
            elif key == "editprofiles" and name.lower() in presets:
                presets[name.lower()] = presets[name.lower()].responding(responses)
            elif key == "defaultchannelresponses":
                self._channels[str(fields.get("channel")).lower()] = name
            elif key == "profileredirects":
                self._renamed[str(fields.get("oldname")).lower()] = str(fields.get("newname")).lower()
        self.by_name = {preset.name: preset.as_profile() for preset in presets.values()}

    def _preset(self, name: str) -> _Preset | None:
        return self._presets.get(name.lower()) or self._presets.get(self._renamed.get(name.lower(), ""))

    def is_unknown(self, body: BodySettings) -> bool:
        """Whether it names a profile that is neither the engine's nor the project's."""
        return body.profile.lower() not in ("", "custom", "none") and self._preset(body.profile) is None

    def resolve(self, body: BodySettings) -> Profile:
        """A known profile decides everything. Otherwise the saved fields lie over the default."""
        if known := self._preset(body.profile):
            return self.by_name[known.name]
        preset = default = self._presets[body.default.lower()]
        if body.enabled:
            preset = preset._replace(has_queries=body.enabled not in _NO_QUERIES)
        if body.object_type:
            preset = preset._replace(object_type=self._channels.get(body.object_type, body.object_type))
        if body.responses:
            preset = preset._replace(blocks_visibility=body.responses[0], blocks_pawn=body.responses[1])
        if preset == default and not body.profile:
            return self.by_name[default.name]
        return preset._replace(name=body.profile if self.is_unknown(body) else "Custom").as_profile()
