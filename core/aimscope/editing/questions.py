"""What an import could not tell, kept under `openQuestions` until it is answered or dismissed."""

from collections.abc import Iterable
from typing import TypeAlias

from aimscope.editing.values import Json, as_list, value_at, with_value
from aimscope.scene.model import Scene
from aimscope.unreal.results import DefinitionMatch, Imported, ImportGap

KEY = "openQuestions"
Question: TypeAlias = ImportGap | DefinitionMatch


def _read(entry: object) -> Question | None:
    kind, actor, primitive, asset, message = texts = [value_at(entry, (key,)) for key in ImportGap._fields]
    if not all(isinstance(each, str | None) for each in texts):
        return None
    if kind == "definition" and actor:
        return DefinitionMatch(
            actor, str(value_at(entry, ("definition",))), as_list(value_at(entry, ("capabilities",)))
        )
    return ImportGap(kind, actor, primitive, asset, message) if kind and message else None


def _written(question: Question) -> Json:
    return {"kind": "definition"} | {key: value for key, value in question._asdict().items() if value}


def _is_open(question: Question, scene: Scene) -> bool:
    number = scene.actor_numbers.get(question.actor or "")
    if question.actor and number is None:
        return False
    if isinstance(question, DefinitionMatch) or question.kind == "interactable":
        return number is None or not scene.actors[number].interactable
    if question.kind == "mesh-size" and question.asset:
        assets = scene.catalog.assets
        return not assets.knows(question.asset) or assets.find(question.asset, None).placeholder
    return True


def open_questions(value: Json, scene: Scene) -> list[Question]:
    """Those that are still unanswered. A size that was only guessed is no answer."""
    return [each for each in map(_read, as_list(value_at(value, (KEY,)))) if each and _is_open(each, scene)]


def with_questions(value: Json, questions: Iterable[Question]) -> Json:
    """The JSON with just those."""
    changed: Json = with_value(value, (KEY,), list(map(_written, questions)) or None)
    return changed


def with_questions_of(value: Json, scene: Scene, imported: Imported) -> Json:
    """The JSON with an import's questions first, in place of the earlier ones about its actors.

    Each actor is asked by itself whether it is interactable. `scene` is the one from before the import.
    """
    ids = {actor["id"]: actor for actor in imported.actors}
    asked: list[Question] = [*imported.matches, *(gap for gap in imported.gaps if gap.kind != "interactable")]
    asked += [
        ImportGap("interactable", name, None, None, "Is it interactable?")
        for name, actor in ids.items()
        if not (actor.get("definition") or actor.get("capabilities"))
    ]
    earlier = [each for each in open_questions(value, scene) if each.actor not in ids and each not in asked]
    return with_questions(value, [*asked, *earlier])
