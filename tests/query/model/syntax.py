"""Parses valid queries. An expression is a tuple: its operator, then its operands."""
import dataclasses
import re

TOKEN = re.compile(r"""\d+\.?\d*(?:e[-+]?\d+)?L?|[\w]+|'[^']*'|"[^"]*"|`[^`]*`|<=|>=|<>|!=|\|\||=>|\S""", re.I)
MILLISECONDS = dict(week=604_800_000, day=86_400_000, hour=3_600_000, minute=60_000, min=60_000, second=1000,
                    sec=1000, millisecond=1, msec=1, microsecond=1e-3, usec=1e-3)
AGGREGATES = set("count sum avg min max first last first_value last_value stddev stddev_samp stddev_pop variance "
                 "var_samp var_pop median percentile vwap ema".split())
PARAMETERS = dict(tumble=["size", "offset"], hop=["slide", "size", "offset"], session=["gap"],
                  cumulate=["step", "size", "offset", "emit_on_update_only"])
TRUE = ("constant", True)


@dataclasses.dataclass
class Query:
    streams: str = "istream"
    items: dict = dataclasses.field(default_factory=dict)
    filter: tuple = TRUE
    partition: tuple = ()
    windows: tuple = ()
    union: bool = False
    function: dict = None
    where: tuple = None
    group: tuple = ()
    having: tuple = TRUE


class Parser:
    def __init__(self, text):
        self.tokens = TOKEN.findall(text) + ["", ""]
        self.at = 0

    def peek(self, ahead=0):
        return self.tokens[self.at + ahead].lower()

    def next(self):
        self.at += 1
        return self.tokens[self.at - 1].strip("`")

    def take(self, *words):
        return self.next().lower() if self.peek() in words else None

    def expect(self, *words):
        for word in words:
            if not self.take(word):
                raise SyntaxError(f"expected {word} at {self.tokens[self.at:]}")

    def several(self, one):
        found = [one()]
        while self.take(","):
            found.append(one())
        return tuple(found)

    def bracketed(self, one):
        if not self.take("(") or self.take(")"):
            return ()
        found = self.several(one)
        self.expect(")")
        return found

    def chain(self, operators, operand):
        left = operand()
        while operator := self.take(*operators):
            negated = operator == "is" and self.take("not")
            left = (operator, left, operand())
            left = ("not", left) if negated else left
        return left

    def expression(self):
        return self.chain(["or"], lambda: self.chain(["and"], self.negation))

    def negation(self):
        return ("not", self.negation()) if self.take("not") else self.chain(["=", "!=", "<>", "is"], self.relation)

    def relation(self):
        left = self.chain(["<", "<=", ">", ">="], self.arithmetic)
        negated = bool(self.take("not"))
        if self.take("between"):
            low = self.arithmetic()
            self.expect("and")
            return ("range", left, low, self.arithmetic(), ("constant", "[]"), ("constant", negated))
        if not self.take("in"):
            return left
        opening, values = self.next(), self.several(self.expression)
        if self.take(":"):
            return ("range", left, *values, self.expression(), ("constant", opening + self.next()),
                    ("constant", negated))
        self.next()
        return ("not", ("in", left, *values)) if negated else ("in", left, *values)

    def arithmetic(self):
        return self.chain(["||"], lambda: self.chain(["+", "-"], lambda: self.chain(["*", "/", "%"], self.unary)))

    def unit(self, ahead=0):
        return MILLISECONDS.get(self.peek(ahead).removesuffix("s"))

    def unary(self):
        if self.take("-"):
            return ("*", ("constant", -1), self.unary())
        if self.peek()[:1].isdigit():
            return self.number()
        if self.peek()[:1] in ("'", '"'):
            return ("constant", self.next()[1:-1])
        if word := self.take("true", "false", "null"):
            return ("constant", dict(true=True, false=False, null=None)[word])
        if self.peek() == "(":
            return self.bracketed(self.expression)[0]
        if self.take("interval"):
            span = round(float(self.next().strip("'")) * self.unit())
            self.next()
            self.bracketed(self.number)
            return ("duration", span)
        if self.take("case"):
            return self.choice()
        name = self.next()
        if self.peek() == "(":
            return self.call(name.lower())
        return ("column", name + "." + self.next() if self.take(".") else name)

    def number(self):
        if not self.unit(1):
            text = self.next().rstrip("lL")
            return ("constant", int(text) if text.isdigit() else float(text))
        span = 0
        while self.peek()[:1].isdigit():
            span += float(self.next()) * self.unit()
            self.next()
        return ("duration", round(span))

    def choice(self):
        subject = None if self.peek() == "when" else self.expression()
        parts = []
        while self.take("when"):
            test = self.expression()
            self.expect("then")
            parts += [("is", subject, test) if subject else test, self.expression()]
        parts += [TRUE, self.expression()] if self.take("else") else []
        self.expect("end")
        return ("case", *parts)

    def call(self, name):
        if name not in AGGREGATES:
            return (name, *self.bracketed(self.expression))
        self.expect("(")
        distinct = bool(self.take("distinct"))
        arguments = (TRUE,) if self.take("*") else self.several(self.expression)
        self.expect(")")
        condition = None
        if self.take("filter"):
            self.expect("(", "where")
            condition = self.expression()
            self.expect(")")
        return ("aggregate", name, distinct, condition, arguments)

    def window_argument(self):
        value = self.expression()
        return ("desc", value) if self.take("asc", "desc") == "desc" else value

    def data_windows(self, query):
        self.next()
        for condition in self.bracketed(self.expression):
            query.filter = ("and", query.filter, condition)
        while self.take("#", "."):
            self.at += 2 if self.peek(1) == ":" else 0
            name, arguments = self.next().lower(), self.bracketed(self.window_argument)
            if name == "groupwin":
                query.partition = arguments
            else:
                query.windows += ((name, arguments),)
        if self.take("retain"):
            self.expect("-")
            query.union = self.next().lower() == "union"

    def window_function(self):
        wrapped = self.take("table") and self.take("(")
        function = {"name": self.next().lower()}
        while not self.take("descriptor"):  # PARTITION BY can only repeat the keys of GROUP BY.
            self.next()
        self.bracketed(self.expression)
        positions = iter(PARAMETERS[function["name"]])
        while self.take(","):
            name = self.next().lower() if self.peek(1) == "=>" else next(positions)
            self.take("=>")
            function[name] = self.expression()[1]
        self.expect(*"))" if wrapped else ")")
        return function

    def items(self, columns):
        if self.take("*"):
            return {name: ("column", name) for name in columns}
        start, value = self.at, self.expression()
        text = "".join(self.tokens[start:self.at])
        return {self.next() if self.take("as") else text: value}


def parse(text, columns):
    parser, query = Parser(text), Query()
    parser.expect("select")
    query.streams = parser.take("istream", "irstream", "rstream") or "istream"
    for items in parser.several(lambda: parser.items(columns)):
        query.items.update(items)
    parser.expect("from")
    if parser.peek() in ("table", *PARAMETERS):
        query.function = parser.window_function()
    else:
        parser.data_windows(query)
    if parser.take("where"):
        query.where = parser.expression()
    if parser.take("group"):
        parser.expect("by")
        query.group = parser.several(parser.expression)
    if parser.take("having"):
        query.having = parser.expression()
    if parser.peek():
        raise SyntaxError(f"unexpected {parser.peek()}")
    return query
