"""Seeded damage to a file's bytes, with what parsers stumble on."""

import re

TOKENS = [
    *(bytes([byte]) for byte in b"\"'\\{}[](),;:|\t \n\r\0\x0b\x0c\x1a\x7f\xff\xe9.-+e%$#/0129"),
    *rb'"" \" \\ \u0041 \ud800 \udc00 \u0000 {} [] }{ [[ ]] // ``` --- sep=; (3 rows)'.split(),
    *b"null true false NaN -NaN nan Inf -Inf Infinity -Infinity NA None #N/A Total".split(),
    *b"1e999 1e-999 -0 00 1.0 1,000 1.000 1,5 0x10 1_0 2024-01-31 31/02/2024 99:99".split(),
    *(
        text.encode()
        for text in ("\r\n", "\n\n", "\ufeff", "\u2028", "\u00a0", "\u2212", "€", "٣²")
    ),
    b"9" * 20,
    b"9" * 400,
    b"[" * 2000,
]
_VALUE = re.compile(rb'"[^"\n]*"|[\w.+-]+')


def mutated(rng, content, spared=0):
    """With one to three faults, none in the first `spared` bytes."""
    head, rest = content[:spared], content[spared:]
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        rest = rng.choice(_FAULTS)(rng, rest or b"\n")
    return head + rest


def _insert(rng, data):
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.choice(TOKENS) + data[at:]


def _overwrite(rng, data):
    at = rng.randrange(len(data))
    return data[:at] + rng.choice([b"", rng.choice(TOKENS), rng.randbytes(1)]) + data[at + 1 :]


def _change_value(rng, data):
    if not (values := list(_VALUE.finditer(data))):
        return data
    one, other = rng.choice(values), rng.choice(values)[0]
    token = rng.choice(TOKENS)
    new = rng.choice([other, other, token, token, b'"%s"' % token, one[0] + token, token + one[0]])
    if rng.random() < 0.1:
        return data.replace(one[0], new)
    return data[: one.start()] + new + data[one.end() :]


def _repeat_field(rng, data):
    commas = [at for at, byte in enumerate(data) if byte in b",;"]
    if len(commas) < 2:
        return data
    at = rng.randrange(len(commas) - 1)
    return data[: commas[at + 1]] + data[commas[at] :]


def _change_lines(rng, data):
    lines = data.splitlines(keepends=True)
    at, other = rng.randrange(len(lines)), rng.choice(lines)
    line, token = lines[at], rng.choice(TOKENS)
    broken = line.replace(b",", rng.choice([b",\n", b",\r", b"\n,"]), 1)
    lines[at] = rng.choice([b"", line + other, line.rstrip(), broken, token + b"\n" + line])
    return b"".join(lines)


def _stretch(rng, data):
    """A long run, on which a pattern that backtracks would hang."""
    at = rng.randrange(len(data))
    run = rng.choice([rng.choice(TOKENS), data[at : at + 1], data[at : at + rng.randint(2, 4)]])
    return data[:at] + run * (rng.choice([5_000, 140_000]) // len(run)) + data[at:]


def _cut(rng, data):
    start = rng.randrange(len(data))
    return data[:start] + rng.choice([b"", data[start + rng.randrange(40) :]])


_FAULTS = [_insert, _overwrite, *[_change_value] * 3, _repeat_field, _change_lines, _stretch, _cut]
