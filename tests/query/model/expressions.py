"""The values of expressions and aggregates. None is null."""
import functools
import math
import operator


def divide(a, b):
    if b != 0:
        return a / b
    return math.nan if a == 0 or a != a else math.copysign(math.inf, a) * math.copysign(1, b)


def remainder(a, b):
    if isinstance(a, int) and isinstance(b, int):
        return None if b == 0 else int(math.fmod(a, b))
    return math.nan if b == 0 else math.fmod(a, b)


def within(value, low, high, ends, negated):
    if value is None or low is None or high is None:
        return value is not None and negated
    low, high = sorted([low, high])
    return negated != ((low < value or (low, ends[0]) == (value, "["))
                       and (value < high or (high, ends[1]) == (value, "]")))


NULL_IF_ANY_IS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "%": remainder, "||": operator.add,
    "=": operator.eq, "!=": operator.ne, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "not": operator.not_, "abs": abs, "least": min, "greatest": max,
}
SEES_NULLS = {
    "and": lambda a, b: False if False in (a, b) else None if None in (a, b) else True,
    "or": lambda a, b: True if True in (a, b) else None if None in (a, b) else False,
    "is": operator.eq,
    "in": lambda a, *values: None if a is None else True if a in values else None if None in values else False,
    "range": within,
    "coalesce": lambda *values: next((value for value in values if value is not None), None),
    "case": lambda *parts: next((value for test, value in zip(parts[::2], parts[1::2]) if test), None),
}


def evaluate(expression, event, total=None):
    """`total` gives the value of an aggregate."""
    kind = expression[0]
    if kind == "column":
        return event.get(expression[1])
    if kind in ("constant", "duration"):
        return expression[1]
    if kind == "aggregate":
        return total(expression)
    operands = [evaluate(operand, event, total) for operand in expression[1:]]
    if kind in SEES_NULLS:
        return SEES_NULLS[kind](*operands)
    return None if None in operands else NULL_IF_ANY_IS[kind](*operands)


def key_of(expressions, event):
    return tuple(evaluate(expression, event) for expression in expressions)


def leaves(expressions, kind):
    """The columns outside aggregates, or the aggregates."""
    found = set()
    for expression in expressions:
        if expression[0] == kind:
            found.add(expression)
        elif expression[0] not in ("column", "constant", "duration", "aggregate"):
            found |= leaves(expression[1:], kind)
    return found


def variance(values, lost):
    mean = math.fsum(values) / len(values)
    return math.fsum((value - mean) ** 2 for value in values) / (len(values) - lost) if len(values) > lost else None


def deviation(values, lost):
    return math.sqrt(variance(values, lost)) if len(values) > lost else None


def percentile(values, fraction):
    values, place = sorted(values), fraction * (len(values) - 1)
    below, above = values[math.floor(place)], values[math.ceil(place)]
    return below + (above - below) * (place % 1)


OF_SOME_VALUES = {
    "sum": sum, "min": min, "max": max, "avg": lambda values: math.fsum(values) / len(values),
    "first": operator.itemgetter(0), "first_value": operator.itemgetter(0),
    "last": operator.itemgetter(-1), "last_value": operator.itemgetter(-1),
    "stddev": lambda values: deviation(values, 1), "stddev_samp": lambda values: deviation(values, 1),
    "variance": lambda values: variance(values, 1), "var_samp": lambda values: variance(values, 1),
    "stddev_pop": lambda values: deviation(values, 0), "var_pop": lambda values: variance(values, 0),
    "median": lambda values: percentile(values, 0.5), "percentile": percentile,
    "ema": lambda values, alpha: functools.reduce(lambda mean, value: mean + alpha * (value - mean), values),
}


def aggregate(call, events, ends_keep_nulls):
    _, name, distinct, condition, arguments = call
    if condition:
        events = [event for event in events if evaluate(condition, event)]
    if name == "vwap":
        trades = [trade for event in events if None not in (trade := key_of(arguments, event))]
        volume = sum(size for _, size in trades)
        return sum(price * size for price, size in trades) / volume if volume else None
    values = [evaluate(arguments[0], event) for event in events]
    if not (ends_keep_nulls and name in ("first", "last") and not condition):
        values = [value for value in values if value is not None]
    if distinct:
        values = list(set(values))
    if name == "count":
        return len(values)
    return OF_SOME_VALUES[name](values, *key_of(arguments[1:], {})) if values else None
