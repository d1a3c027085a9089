"""The engine's pure functions of plain values. To add one, add an entry to FUNCTIONS.

Each takes the node's inputs in their order. None of them meets an Unknown, and one that raises gives an Unknown.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from aimscope.geometry.transforms import (
    ONE,
    ZERO,
    Rotator,
    Transform,
    Vec3,
    as_vec3,
    axes,
    compose,
    look_at,
    relative_to,
    rotation_matrix,
    rotator_of,
)
from aimscope.unreal.blueprints.poses import spelled_near
from aimscope.unreal.blueprints.values import (
    Ref,
    Unknown,
    Value,
    are_equal,
    is_number,
    is_transform,
    is_triple,
    unknown_of,
)

_NUMERIC_TYPES = (tuple, float, int, np.generic, np.ndarray)


def _each(function: Callable[..., float]) -> Callable[..., Value]:
    """Returns a function of numbers as one that also takes vectors or rotators, and works axis by axis."""

    def lifted(*values: Value) -> Value:
        if all(map(is_number, values)):
            return function(*values)
        triples = [value if type(value) is tuple else (value,) * 3 for value in values]
        if not all(map(is_triple, triples)):
            raise TypeError(values)
        return tuple(map(function, *triples))

    return lifted


def _chained(function: Callable[[float, float], float]) -> Callable[..., Value]:
    """Returns a function of two numbers as one of any count of numbers, vectors or rotators."""
    lifted = _each(function)
    return lambda *values: reduce(lifted, values)


def _compared(function: Callable[[float, float], bool]) -> Callable[..., Value]:
    return lambda first, second: function(float(first), float(second))


def _differ(*values: Value) -> Value:
    are_same = are_equal(*values)
    return are_same if isinstance(are_same, Unknown) else not are_same


_lerp = _each(lambda start, end, share: start + (end - start) * share)


def _lerp_rotators(start: Rotator, end: Rotator, share: float, is_shortest: bool = False) -> Value:
    return _lerp(start, spelled_near(end, start) if is_shortest else end, share)


def _lerp_transforms(start: Transform, end: Transform, share: float, *_: Value) -> Transform:
    rotation = _lerp_rotators(start.rotation, end.rotation, share, True)
    return Transform(_lerp(start.location, end.location, share), rotation, _lerp(start.scale, end.scale, share))


def composed_rotators(first: Rotator, second: Rotator) -> Rotator:
    """Returns the rotation that turns by `first` and then by `second`, with angles near to their sums."""
    sums = as_vec3(np.add(first, second))
    if not (second[0] or second[2]):
        return sums
    return spelled_near(rotator_of(rotation_matrix(second) @ rotation_matrix(first)), sums)


def turned(vector: Vec3, rotation: Rotator) -> Vec3:
    """Returns a vector after a rotation."""
    return as_vec3(rotation_matrix(rotation) @ vector)


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _mapped(value: float, low: float, high: float, new_low: float, new_high: float) -> Value:
    return _lerp(new_low, new_high, (value - low) / (high - low))


def _unit(vector: Vec3, *_: Value) -> Value:
    return _each(operator.truediv)(vector, math.hypot(*vector) or 1.0)


def _same(value: Value) -> Value:
    return value


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "Add": _chained(operator.add),
    "Subtract": _chained(operator.sub),
    "Multiply": _chained(operator.mul),
    "Divide": _chained(lambda first, second: first / second if second else 0.0),
    "Percent": _each(math.fmod),
    "Less": _compared(operator.lt),
    "LessEqual": _compared(operator.le),
    "Greater": _compared(operator.gt),
    "GreaterEqual": _compared(operator.ge),
    "EqualEqual": are_equal,
    "NearlyEqual": are_equal,
    "NotEqual": _differ,
    "Not": operator.not_,
    "BooleanXOR": operator.ne,
    "InRange": lambda value, low, high, *_: float(low) <= value <= high,
    **dict.fromkeys(("Abs", "Vector_GetAbs"), _each(abs)),
    **dict.fromkeys(("Min", "FMin"), _chained(min)),
    **dict.fromkeys(("Max", "FMax"), _chained(max)),
    **dict.fromkeys(("Clamp", "FClamp"), _each(_clamp)),
    **dict.fromkeys(("Lerp", "VLerp"), _lerp),
    "RLerp": _lerp_rotators,
    "TLerp": _lerp_transforms,
    "MapRangeUnclamped": _each(_mapped),
    "MapRangeClamped": _each(lambda value, a, b, c, d: _mapped(_clamp(value, min(a, b), max(a, b)), a, b, c, d)),
    "SignOfFloat": _each(lambda value: float((value > 0) - (value < 0))),
    "Round": _each(lambda value: math.floor(value + 0.5)),
    "FFloor": _each(math.floor),
    "FCeil": _each(math.ceil),
    "FTrunc": _each(math.trunc),
    "Sqrt": _each(math.sqrt),
    "Sin": _each(math.sin),
    "Cos": _each(math.cos),
    "DegSin": _each(lambda degrees: math.sin(math.radians(degrees))),
    "DegCos": _each(lambda degrees: math.cos(math.radians(degrees))),
    "NegateVector": _each(operator.neg),
    "VSize": lambda vector: math.hypot(*vector),
    "Vector_Distance": math.dist,
    "Normal": _unit,
    "Dot": lambda first, second: sum(_each(operator.mul)(first, second)),
    "Vector_Zero": lambda: ZERO,
    "Vector_One": lambda: ONE,
    "Vector_Forward": lambda: (1.0, 0.0, 0.0),
    "Vector_Right": lambda: (0.0, 1.0, 0.0),
    "Vector_Up": lambda: (0.0, 0.0, 1.0),
    **dict.fromkeys(("GetForwardVector", "Conv_RotatorToVector"), lambda rotation: axes(rotation)[0]),
    "GetRightVector": lambda rotation: axes(rotation)[1],
    "GetUpVector": lambda rotation: axes(rotation)[2],
    **dict.fromkeys(("Conv_VectorToRotator", "MakeRotFromX"), lambda vector: look_at(ZERO, vector)),
    "FindLookAtRotation": look_at,
    "ComposeRotators": composed_rotators,
    "NegateRotator": lambda rotation: rotator_of(rotation_matrix(rotation).T),
    "GreaterGreater_VectorRotator": turned,
    "LessLess_VectorRotator": lambda vector, rotation: as_vec3(rotation_matrix(rotation).T @ vector),
    "ComposeTransforms": lambda first, second: compose(second, first),
    "TransformLocation": lambda frame, point: compose(frame, Transform(point)).location,
    "InverseTransformLocation": lambda frame, point: relative_to(frame, Transform(point)).location,
    "TransformDirection": lambda frame, vector: turned(vector, frame.rotation),
    "Conv_VectorToTransform": Transform,
    **dict.fromkeys(("Conv_FloatToVector", "Conv_DoubleToVector"), lambda value: (value,) * 3),
    **dict.fromkeys(("Conv_IntToFloat", "Conv_IntToDouble", "Conv_BoolToFloat", "Conv_BoolToDouble"), _each(float)),
    **dict.fromkeys(("Conv_ByteToInt", "Conv_IntToByte", "Conv_BoolToInt"), _each(int)),
    "Conv_IntToBool": _each(bool),
    **dict.fromkeys(("Conv_FloatToDouble", "Conv_DoubleToFloat", "Conv_NameToString", "Conv_StringToName"), _same),
    **{f"MakeLiteral{kind}": _same for kind in ("Float", "Double", "Int", "Bool", "Byte", "Name", "String")},
    "Array_Length": lambda array: len(array.items),
    "Array_LastIndex": lambda array: len(array.items) - 1,
    "Array_IsEmpty": lambda array: not array.items,
    "Array_IsNotEmpty": lambda array: bool(array.items),
    "Array_IsValidIndex": lambda array, index: 0 <= index < len(array.items),
    "Array_Get": lambda array, index: array.items[index] if index >= 0 else Unknown("an index"),
}
"""By the function's name, or by the part of it before an underscore, as `Add` for `Add_VectorVector`."""


def function_named(name: str) -> Callable[..., Value] | None:
    """Returns the entry of FUNCTIONS for the name of one of the engine's functions, or None."""
    return FUNCTIONS.get(name) or FUNCTIONS.get(name.partition("_")[0])


def work_out(function: Callable[..., Value], arguments: list[Value], name: str) -> Value:
    """Returns what one of FUNCTIONS gives. That is an Unknown for unknown or ill-typed arguments, or a huge result."""
    unknown = next((value for value in arguments if isinstance(value, Unknown)), None)
    if unknown and function not in (are_equal, _differ):
        return unknown
    try:
        result = function(*arguments)
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
        return Unknown(name)
    if isinstance(result, _NUMERIC_TYPES) and not isinstance(result, Ref):
        is_sound = is_triple(result) or is_number(result) or is_transform(result)
        return result if is_sound else unknown_of(result, name)
    return result
