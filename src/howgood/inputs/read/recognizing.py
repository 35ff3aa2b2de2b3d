"""What a request leaves unsaid that its files' formats say, before they are opened as tables."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from howgood.data.rows import GRADES, OUTCOMES
from howgood.errors import InputError
from howgood.inputs.columns.names import fitting
from howgood.inputs.columns.roles import names_outputs
from howgood.inputs.layout import Request, is_given, is_texts
from howgood.inputs.read.folders import list_parts
from howgood.inputs.read.formats.files import File
from howgood.inputs.read.formats.lm_eval import LmEvalLog, is_lm_eval
from howgood.inputs.read.formats.trec import trec_kind
from howgood.inputs.read.joins import model_names
from howgood.inputs.read.sources import open_reader, paths_in
from howgood.paths import located
from howgood.wording import listed, quoted


def _first_file(data: Any) -> str | None:
    """A pipe can be read only once, so it says nothing."""
    paths = paths_in(data)
    if not paths or paths[0] == "-":
        return None
    first = list_parts(paths[0]).parts[0][0]
    return first if located(first).is_file() else None


def _start(path: str | None) -> str:
    if path is None or (file := File(path)).compression == "zip":
        return ""
    return file.head().decode("utf-8-sig", "replace")


def recognized(data: Any, request: Request) -> Request:
    if request.truth_only or request.to_act_on:
        return request
    first, paths = _first_file(data), paths_in(data) or []
    if is_lm_eval(start := _start(first)):
        request = _of_lm_eval(first or "", request)
    elif start and request.reading.filter is not None:
        raise InputError("--filter is for the logs of lm-eval.", fix="Leave it out.")
    kinds = trec_kind(start[:4096]), trec_kind(_start(_first_file(request.truth_file))[:4096])
    if kinds[0] == "qrels" and (kinds[1] or request.truth_file is not None):
        raise InputError(
            f"{quoted(paths[0], 200)} holds TREC judgments, and no results.",
            fix="Pass the run first, and the judgments as --truth-file.",
        )
    if request.target is None and (kinds[0] == "run" or kinds[1] == "qrels"):
        request = replace(request, target=GRADES)
    in_units = request.target and request.target.in_units
    if in_units and request.several_models and len(paths) > 1 and not _tells_models(request):
        return replace(request, file_models=tuple(_model_names(paths, is_lm_eval(start))))
    return request


def _tells_models(request: Request) -> bool:
    given = request.outcome if is_given(request.outcome) else request.score
    several = isinstance(given, dict) or (is_texts(given) and len(given) > 1)
    return several or request.model_column is not None


def _model_names(paths: list[str], of_lm_eval: bool) -> list[str]:
    """lm-eval names a log after its task and time, and its folder after the model."""
    folders = [Path(path).parent.name for path in paths]
    as_saved = of_lm_eval and all(Path(path).name.startswith("samples_") for path in paths)
    named = as_saved and all(folders) and len({*folders}) > 1
    return folders if named else model_names(paths)


def _of_lm_eval(path: str, request: Request) -> Request:
    if request.target is None and not (names_outputs(request) or is_given(request.truth)):
        request = replace(request, target=OUTCOMES)
    if not (request.target and request.target.own_results):
        return request
    request = replace(request, id="doc_id" if request.id is None else request.id)
    log, given = open_reader(path, request.reading, ()), request.outcome
    given = request.inherited.get("outcome") if given is None else given
    if not isinstance(log, LmEvalLog):
        return request
    names = listed([*map(quoted, log.outcomes)])
    wanted = fitting(log.of_the_corpus, given) if isinstance(given, str) else []
    if whole := wanted or (given is None and not names and log.of_the_corpus):
        raise InputError(
            f"lm-eval works out {quoted(whole[0])} over the whole corpus, so no example has it as "
            "an outcome.",
            fix=f"The outcomes in this log are {names}." if names else "This log has no other.",
        )
    if given is None and len(log.outcomes) > 1:
        raise InputError(
            f"{quoted(path, 200)} has the metrics {names}.", fix="Choose one with --outcome."
        )
    return replace(request, outcome=log.outcomes[0]) if given is None and names else request
