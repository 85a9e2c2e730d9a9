"""The operations of a trace, and their text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

RESERVED = {"input", "param", "output", "repeat", "end", "and", "or", "not", "inf", "nan", "pi"}

LONGEST_INLINED = 60

MOST_NODES = 20_000
"""Far past what the library takes. A long Python loop then fails soon."""


@dataclass(eq=False)
class Node:
    template: str
    """With {} for each operand. A node that has a name and no operands is only that name."""
    operands: tuple["Node", ...] = ()
    is_operator: bool = False
    within: "Loop | None" = None
    ends: "Loop | None" = None
    """It is a field of that loop, after the last step."""


@dataclass(eq=False)
class Loop:
    count: Node
    starts: list[Node]
    names: list[str]
    nexts: list[Node] = field(default_factory=list)


class Script:
    def __init__(self) -> None:
        self.loop: Loop | None = None
        """The one that is being traced."""
        self.needed: set[str] = set()
        """The arguments whose values the function has asked for, and which must therefore be compiled in."""
        self.uses_channels = False
        self._steps: list[Node | Loop] = []
        self._names = set(RESERVED)

    def name(self, wanted: str) -> str:
        """One that is valid, and new."""
        name = re.sub(r"\W|^(?=\d)|^$", "_", wanted[:50], flags=re.ASCII)
        found = next(
            one for n in range(len(self._names) + 1) if (one := f"{name}_{n}" if n else name) not in self._names
        )
        self._names.add(found)
        return found

    def add(self, template: str, *operands: Node, is_operator: bool = False, ends: Loop | None = None) -> Node:
        if len(self._steps) > MOST_NODES:
            raise ValueError(f"it takes over {MOST_NODES} operations; write a long loop with halokit.repeat")
        node = Node(template, operands, is_operator, self.loop, ends)
        self._steps.append(node)
        return node

    def toggle(self, loop: Loop) -> None:
        """Begins or ends a loop."""
        self._steps.append(loop)
        self.loop = None if self.loop is loop else loop

    def _uses(self, outputs: list[Node]) -> Counter[Node | Loop]:
        """How often each is needed. What a loop reads, or ends in, counts twice, and so gets a name."""
        uses: Counter[Node | Loop] = Counter(outputs)
        for step in reversed(self._steps):
            if not uses[step]:
                continue
            if isinstance(step, Loop):
                uses.update([step.count, *step.starts, *step.nexts])
                continue
            if step.ends is not None:
                uses[step.ends] = 1
            for operand in step.operands:
                if operand.within not in (None, step.within):
                    raise ValueError("a value from inside repeat is used after it; return it from the step instead")
                uses[operand] += 1 if operand.within is step.within else 2
        return uses

    def lines(self, outputs: dict[str, Node]) -> Iterator[str]:
        """Those after the declarations. A key of `outputs` is a name, with any type."""
        uses = self._uses(list(outputs.values()))
        texts: dict[Node, tuple[str, bool]] = {}
        indent = ""
        for step in filter(uses.__getitem__, self._steps):
            if isinstance(step, Loop):
                yield from self._loop_lines(step, {node: text for node, (text, _) in texts.items()}, ends=bool(indent))
                indent = "" if indent else "  "
                continue
            parts = [
                f"({text})" if bare and step.is_operator else text
                for text, bare in map(texts.__getitem__, step.operands)
            ]
            text = step.template.format(*parts)
            if step.operands and (uses[step] > 1 or len(text) > LONGEST_INLINED):
                name = self.name(f"t{len(self._names) - len(RESERVED)}")
                yield f"{indent}{name} = {text}"
                texts[step] = name, False
            else:
                texts[step] = text, step.is_operator
        for declaration, node in outputs.items():
            yield f"output {declaration} = {texts[node][0]}"

    def _loop_lines(self, loop: Loop, texts: dict[Node, str], ends: bool) -> Iterator[str]:
        if not ends:
            yield from (f"{name} = {texts[start]}" for name, start in zip(loop.names, loop.starts, strict=True))
            yield f"repeat {texts[loop.count]}"
            return
        values = [texts[node] for node in loop.nexts]
        if len(values) > 1:
            # Each next value is made from the old fields.
            held = [self.name(f"next_{name}") for name in loop.names]
            yield from (f"  {name} = {value}" for name, value in zip(held, values, strict=True))
            values = held
        yield from (f"  {name} = {value}" for name, value in zip(loop.names, values, strict=True))
        yield "end"
