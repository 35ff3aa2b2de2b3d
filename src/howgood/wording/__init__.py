"""How numbers and users' text are written in sentences, tables and charts."""

from howgood.wording.estimates import (
    as_counts,
    decimals_for,
    differing,
    figures,
    gain_figures,
    gained,
    in_points,
    likely,
    likely_differing,
    share_like,
    side_by_side,
    small_index,
)
from howgood.wording.numbers import (
    apart,
    as_read,
    magnitude,
    number,
    percent,
    plural,
    rough_thresholds,
    significant,
    suffixes_in,
    threshold_text,
    whole,
)
from howgood.wording.text import (
    FENCES,
    bracketed,
    isolated,
    listed,
    natural,
    option,
    printable,
    quoted,
    with_article,
)
from howgood.wording.units import ROWS, Unit
