"""Finding an encoder by its name on the Hugging Face hub, or in a folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

from rubricator.core.settings import Settings
from rubricator.encoders.bundle import Bundle
from rubricator.encoders.folders import read_folder, weight_files
from rubricator.errors import InputError, RubricatorError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_NAME = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@([\w./-]+))?", re.ASCII)
_SECONDS_TO_ANSWER = 8


class FetchError(RubricatorError):
    """The hub is out of reach, or does not give out the encoder."""


def setting_for(given: str) -> str:
    """What a project remembers of what its user typed: a folder by its whole path, and a model by its whole name."""
    if not (given := given.strip()):
        raise InputError('the encoder is "auto", "none", a model\'s name or a folder, and cannot be empty')
    if given.lower() in ("auto", "none"):
        return given.lower()
    if os.path.isdir(folder := os.path.expanduser(given)):  # noqa: PTH111, PTH112 (Path raises for odd names)
        return os.path.realpath(folder)
    return f"sentence-transformers/{given}" if "/" not in given and _NAME.fullmatch(given) else given


def source_for(settings: Settings) -> str | None:
    if settings.encoder == "auto":
        return ENGLISH if settings.languages == ("en",) else MULTILINGUAL
    return None if settings.encoder == "none" else settings.encoder


def fetch(source: str) -> Bundle:
    """`source` is a folder, or a name such as "intfloat/e5-small-v2", perhaps with "@" and a revision."""
    folder = Path(source := setting_for(source))
    try:
        if os.path.isdir(folder):  # noqa: PTH112
            return read_folder(folder, folder.name)
        if not (named := _NAME.fullmatch(source)):
            raise InputError("it is neither a folder nor the name of a model")
        return _from_hub(named[1], named[2] or REVISIONS.get(named[1]))
    except InputError as error:
        raise error.at(f'the encoder "{source}" cannot be used') from None


def _from_hub(name: str, revision: str | None) -> Bundle:
    from huggingface_hub import snapshot_download

    def cached() -> Bundle | None:
        with suppress(OSError, InputError):
            folder = snapshot_download(name, revision=revision, allow_patterns="config.json", local_files_only=True)
            return read_folder(Path(folder), name)
        return None

    if revision and re.fullmatch("[0-9a-f]{40}", revision) and (bundle := cached()):
        return bundle
    try:
        return read_folder(_download(name, revision), name)
    except FetchError:
        if bundle := cached():
            return bundle
        raise


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import model_info, snapshot_download
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        # Asked first and apart, because a download waits long for a hub that a firewall hides.
        info = model_info(name, revision=revision, timeout=_SECONDS_TO_ANSWER)
        files = [each.rfilename for each in info.siblings or ()]
        with disable_progress_bars():
            folder = Path(snapshot_download(name, revision=info.sha, allow_patterns=["*.json", "vocab.txt"]))
            snapshot_download(name, revision=info.sha, allow_patterns=weight_files(folder, files))
    except InputError:
        raise
    except Exception as error:  # The hub's client lets through the errors of whichever HTTP library it has.
        if isinstance(error, HfHubHTTPError):
            if error.response.status_code in (401, 403, 404) and name not in REVISIONS:
                raise InputError("there is no such folder, and the Hugging Face hub gives out no such model") from None
            reason = f"the Hugging Face hub answered {error.response.status_code}"
        else:
            reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise FetchError(f'the encoder "{name}" cannot be fetched ({reason})') from error
    return folder
