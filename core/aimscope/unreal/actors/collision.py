"""Collision settings: what a component saves, and the project's profiles that give it a meaning."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from aimscope.files.name_match import match_name
from aimscope.scene.channels import GAME_CHANNELS
from aimscope.scene.definitions.profiles import CAMERA, OBJECT_TYPES, PROFILES, Profile
from aimscope.scene.gaps import Gap
from aimscope.unreal.objects import Properties

_NO_QUERIES = ("nocollision", "physicsonly", "probeonly")


class BodySettings(NamedTuple):
    """A BodyInstance as it is saved, over the profile of its class. Empty text is a field that was not saved."""

    default: str
    profile: str = ""
    enabled: str = ""
    object_type: str = ""
    responses: tuple[tuple[str, bool], ...] | None = None
    """Whether it blocks each channel, by its name in lower case. Any other channel has its default response."""


OFF = BodySettings("NoCollision")


def read_body_settings(fields: Properties, default: str) -> BodySettings:
    """Reads a BodyInstance's collision settings. `default` names the profile that its component's class has."""
    if not fields.values:
        return BodySettings(default)
    responses = None
    listed = fields.struct("collisionresponses")
    if "responsearray" in listed:  # It leaves out the channels that block.
        blocks = {
            entry.text("channel").lower(): entry.enum("response", "ecr_block") == "ecr_block"
            for entry in listed.structs("responsearray")
        }
        responses = tuple(blocks.items())
    return BodySettings(
        default,
        fields.text("collisionprofilename"),
        fields.enum("collisionenabled"),
        fields.enum("objecttype"),
        responses,
    )


def _blocking(listed: Any) -> dict[str, bool]:
    """Says of each channel in a profile's CustomResponses, by its name in lower case, whether it is blocked."""
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    return {
        str(entry.get("channel")).lower(): str(entry.get("response", "ECR_Block")).lower() == "ecr_block"
        for entry in entries
    }


class _Preset(NamedTuple):
    """One of the engine's or the project's collision presets."""

    name: str
    has_queries: bool
    object_type: str
    responses: Mapping[str, bool]
    """Whether it blocks each channel, by its name in lower case. Any other channel has its default response."""

    def with_responses(self, blocks: Mapping[str, bool]) -> "_Preset":
        """Returns a copy with the responses that `blocks` gives, by channel in lower case."""
        return self._replace(responses={**self.responses, **blocks})


class GameChannel(NamedTuple):
    """A collision channel that the project defines."""

    name: str
    slot: str
    """Which of the GAME_CHANNELS it is."""
    is_for_traces: bool
    """False for an object type."""
    blocks_by_default: bool


def _built_in_preset(name: str, profile: Profile) -> _Preset:
    """Returns the preset for one of the profiles that Aimscope knows without a project."""
    responses = {
        "visibility": profile.blocks_visibility,
        "pawn": profile.blocks_pawn or not profile.object_type,
        "camera": CAMERA in profile.other_channels,
    }
    return _Preset(name, bool(profile.object_type), profile.object_type or "WorldStatic", responses)


class CollisionProfiles:
    """The engine's profiles, with the changes that `lines` of a project's ini make. With None, those of ALIS.

    `bad_lines` has a gap for each profile or channel whose line could not be read, by its name in lower case.
    """

    def __init__(
        self, lines: Iterable[tuple[str, dict[str, Any]]] | None = None, bad_lines: Mapping[str, Gap] | None = None
    ) -> None:
        self._bad_lines = bad_lines or {}
        self._presets = {name.lower(): _built_in_preset(name, profile) for name, profile in PROFILES.items()}
        self._channels = {f"ecc_{name.lower()}": name for name in OBJECT_TYPES}
        self._renamed: dict[str, str] = {}
        self._pawn_blocks: dict[str, bool] = {}
        """Whether the pawn blocks each channel, by its name in lower case. It blocks any that is not listed."""
        self.game_channels: list[GameChannel] = []
        """In the order of their slots."""
        if lines is not None:
            self._presets["ragdoll"] = self._presets["ragdoll"].with_responses({"visibility": False})
            self._apply(lines)
        self.by_name = {preset.name: self._profile(preset) for preset in self._presets.values()}

    def _other_channels(self, preset: _Preset) -> tuple[str, ...]:
        """Returns those of Camera and the project's channels on which a trace meets what has a preset."""
        found = [CAMERA] if preset.responses.get("camera", True) else []
        for channel in self.game_channels:
            if channel.is_for_traces:
                is_met = preset.responses.get(channel.name.lower(), channel.blocks_by_default)
            else:
                is_met = preset.object_type.lower() == channel.name.lower()
            if is_met:
                found.append(channel.slot)
        return tuple(found)

    def _profile(self, preset: _Preset) -> Profile:
        """Returns a preset as a scene's Profile."""
        if not preset.has_queries:
            return Profile(None, False, False, name=preset.name, other_channels=())
        unseen = preset.name in PROFILES and PROFILES[preset.name].unseen
        stops_pawn = preset.responses.get("pawn", True) and self._pawn_blocks.get(preset.object_type.lower(), True)
        blocks_visibility = preset.responses.get("visibility", True)
        other_channels = self._other_channels(preset)
        return Profile(preset.object_type, blocks_visibility, stops_pawn, unseen, preset.name, other_channels)

    def _apply(self, lines: Iterable[tuple[str, dict[str, Any]]]) -> None:
        """Applies an ini's lines, each a key and its fields, to the presets, the channels and the redirects."""
        by_default: dict[str, bool] = {}
        of_the_pawn: dict[str, bool] = {}
        channels: dict[str, GameChannel] = {}
        # Edits apply after all definitions, wherever they stand.
        for key, fields in sorted(lines, key=lambda line: line[0] == "editprofiles"):
            name = str(fields.get("name", ""))
            responses = _blocking(fields.get("customresponses"))
            if name.lower() == "pawn" and key in ("profiles", "editprofiles"):
                of_the_pawn |= responses
            if key == "profiles":
                self._presets[name.lower()] = self._new_preset(name, fields).with_responses(responses)
            elif key == "editprofiles" and name.lower() in self._presets:
                self._presets[name.lower()] = self._presets[name.lower()].with_responses(responses)
            elif key == "defaultchannelresponses":
                self._channels[str(fields.get("channel")).lower()] = name
                by_default[name.lower()] = str(fields.get("defaultresponse", "ECR_Block")).lower() == "ecr_block"
                if slot := match_name(str(fields.get("channel"))[len("ECC_") :], GAME_CHANNELS):
                    is_for_traces = str(fields.get("btracetype")).lower() == "true"
                    channels[slot] = GameChannel(name, slot, is_for_traces, by_default[name.lower()])
            elif key == "profileredirects":
                self._renamed[str(fields.get("oldname")).lower()] = str(fields.get("newname")).lower()
        self._pawn_blocks = by_default | of_the_pawn
        self.game_channels = [channels[slot] for slot in GAME_CHANNELS if slot in channels]

    def _new_preset(self, name: str, fields: Mapping[str, Any]) -> _Preset:
        """Returns the preset that an ini's line defines, before its custom responses: it blocks every channel."""
        has_queries = str(fields.get("collisionenabled", "NoCollision")).lower() not in _NO_QUERIES
        object_type = str(fields.get("objecttypename") or "WorldStatic")
        object_type = self._channels.get(f"ecc_{object_type.lower()}", object_type)
        return _Preset(name, has_queries, object_type, {})

    def _preset(self, name: str) -> _Preset | None:
        """Returns the preset with a name in any letter case, or the one that it is redirected to, or None."""
        return self._presets.get(name.lower()) or self._presets.get(self._renamed.get(name.lower(), ""))

    def _is_unknown(self, settings: BodySettings) -> bool:
        """Says whether the settings name a profile that neither the engine nor the project defines."""
        return settings.profile.lower() not in ("", "custom", "none") and self._preset(settings.profile) is None

    def gaps_of(self, settings: BodySettings) -> tuple[Gap, ...]:
        """Returns the gaps for settings whose profile is not known, or rests on an ini line that was not read."""
        used = (settings.profile or settings.default, settings.object_type, self.resolve(settings).object_type or "")
        gaps = [self._bad_lines[name.lower()] for name in used if name.lower() in self._bad_lines]
        if gaps:
            return tuple(dict.fromkeys(gaps))
        if self._is_unknown(settings):
            name = settings.profile
            message = f'The profile "{name}" is not known. The responses that were saved with it stand in.'
            return (Gap("unknown-profile", message, "Check that Config/DefaultEngine.ini has it."),)
        return ()

    def resolve(self, settings: BodySettings) -> Profile:
        """Returns the Profile by which a component with these saved settings answers queries.

        A known profile's name decides everything. Otherwise the saved fields lie over the class's default.
        """
        if known := self._preset(settings.profile):
            return self.by_name[known.name]
        preset = default = self._presets[settings.default.lower()]
        if settings.enabled:
            preset = preset._replace(has_queries=settings.enabled not in _NO_QUERIES)
        if settings.object_type:
            preset = preset._replace(object_type=self._channels.get(settings.object_type, settings.object_type))
        if settings.responses is not None:
            preset = preset._replace(responses=dict(settings.responses))
        usual = self.by_name[default.name]
        is_usual = (preset.has_queries, preset.object_type) == (default.has_queries, default.object_type)
        profile = self._profile(preset)
        if is_usual and not settings.profile and profile._replace(other_channels=usual.other_channels) == usual:
            return profile
        return self._profile(preset._replace(name=settings.profile if self._is_unknown(settings) else "Custom"))
