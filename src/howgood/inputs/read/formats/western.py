"""Any bytes decode as Windows-1252, so that guess holds only for values that read as Western."""

import pyarrow as pa
import pyarrow.compute as pc

from howgood.errors import InputError
from howgood.inputs.arrow import first_text, is_ascii, matches, one_array
from howgood.inputs.read.formats.files import File, count_lines
from howgood.wording import quoted

_ACCENTED = "À-ÖØ-öø-ÿŒœŠšŽžŸ"
_LETTER = f"[A-Za-z{_ACCENTED}]"
_NO_LETTER = f"[^A-Za-z{_ACCENTED}]"
_NOT_ASCII = "[^\\x00-\\x7f]"
_FOREIGN = "|".join(
    (
        # Signs that tables hardly use, and long runs without a plain character.
        f"[ƒ‚†‡ˆ‹›˜¤¦¨¬¯¸¶]|{_NOT_ASCII}{{5}}|[{_ACCENTED}]{{4}}",
        # A word, or a whole value, without a plain letter.
        f"(^|{_NO_LETTER})[{_ACCENTED}]{{2,}}($|{_NO_LETTER})",
        f"^[^A-Za-z]*([{_ACCENTED}]{_NOT_ASCII}|{_NOT_ASCII}[{_ACCENTED}])[^A-Za-z]*$",
        # A sign or a capital inside a word.
        f"[{_ACCENTED}×][¡-©«¬±¹¼-¿÷]|[£¥¢§©±²³¹¼½¾‰™]{_LETTER}|{_LETTER}[¡¿]{_LETTER}",
        "[a-z][À-ÖØ-ÞŒŠŽŸ]",
        # The two or three bytes of a letter in UTF-8.
        "[ÂÃÐÑÎÏ][\u00a0-¿€„…‰‘’“”•–—™ŒœŠšŽžŸ]|[ÄÅ][€„…‰‘™šŸ\u00a0-³]|â€",
        # One character of Shift-JIS.
        "^([‘’“”•–—„…™][@-~¡-¿]|[ŒœŠšŽžŸ][@-`{-~])$",
    )
)


def refuse_foreign_text(file: File, name: str, column: pa.ChunkedArray) -> None:
    texts = one_array(column)
    if is_ascii(texts):
        return
    texts = pc.unique(texts)
    if (foreign := matches(texts, _FOREIGN)).any():
        value = first_text(texts, foreign)
        raise InputError(
            f"{file.shown} is not UTF-8 throughout, and read as Windows-1252 its column "
            f"{quoted(name)} has {quoted(value)}{_place(file, value)}, unlike Western text.",
            fix="Name its --encoding: cp932 for Japanese, gbk for Chinese, cp1251 for Cyrillic, "
            "cp1250 for Central European, utf-8 if only a few bytes are stray, or cp1252 if that "
            "value is right.",
        )


def _place(file: File, value: str) -> str:
    line = 1
    for block in file.blocks("cp1252"):
        if (at := block.find(value.encode())) >= 0:
            return f" at line {line + count_lines(block[:at])}"
        line += count_lines(block)
    return ""
