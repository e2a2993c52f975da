"""Plain text in ``format=flowed`` (RFC 3676), with its soft line breaks taken out."""

_SIGNATURE_MARK = "-- "


def unflowed(text: str, deletes_space: bool) -> str:
    """A line for each paragraph. ``deletes_space`` is the parameter ``delsp=yes``."""
    lines: list[tuple[int, list[str]]] = []
    is_open = False
    for raw in text.split("\n"):
        unquoted = raw.lstrip(">")
        depth = len(raw) - len(unquoted)
        line = unquoted.removeprefix(" ")  # The space that the sender stuffed in.
        is_soft = line.endswith(" ") and line != _SIGNATURE_MARK
        if not (is_open and depth == lines[-1][0] and line != _SIGNATURE_MARK and line):
            lines.append((depth, []))
        lines[-1][1].append(line[:-1] if is_soft and deletes_space else line)
        is_open = is_soft
    return "\n".join(_marked(depth, "".join(pieces)) for depth, pieces in lines)


def _marked(depth: int, line: str) -> str:
    if depth:
        return f"{'>' * depth} {line}"
    # The writer's own ">". A word joiner, which cleaning drops, keeps it from marking a quotation.
    return f"\u2060{line}" if line.lstrip().startswith(">") else line
