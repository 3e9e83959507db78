"""What teaches a model besides its examples: the encoder, unlabelled documents, and the indices' fields."""

from dataclasses import dataclass, replace
from pathlib import Path

from rubricator.core.documents import Document
from rubricator.core.encoder import Encoder
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import Model
from rubricator.core.rules.syntax import fields_named
from rubricator.core.settings import Settings
from rubricator.core.training import fit_model
from rubricator.encoders import FetchError, OnnxEncoder, fetch, source_for
from rubricator.errors import Hint, InputError
from rubricator.store.parts import Parts
from rubricator.workflows.encoding import CachingEncoder
from rubricator.workflows.reading import Tally
from rubricator.workflows.structured_fields import missing_fields, with_values
from rubricator.workflows.unlabelled import load_unlabelled
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Teaching:
    """The encoder's part in a training. Of the `texts` that it was given, all but the `encoded` were in the cache."""

    encoder: str | None = None
    unlabelled: int = 0
    texts: int = 0
    encoded: int = 0
    notices: tuple[str, ...] = ()


class Teachers:
    """Making one finds the encoder, and stores nothing.

    `told` says that the user has just named the encoder, so that a folder is read again. `unlabelled` is the asset
    that the settings name, if it is new.
    """

    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        tally: Tally,
        *,
        told: bool = False,
        unlabelled: Parts | None = None,
    ) -> None:
        self._workspace = workspace
        self._settings = settings
        self._tally = tally
        self._unlabelled = unlabelled
        self._notices: list[str] = []
        self._documents: list[Document] = []
        self.new_assets = [unlabelled] if unlabelled else []
        found = self._find(source, told) if (source := source_for(settings)) else None
        self.encoder = CachingEncoder(found, workspace.models.vectors, tally.step) if found else None
        if unlabelled and not found:
            self._notices.append("The unlabelled documents are kept, but teach nothing without an encoder.")

    @property
    def teaching(self) -> Teaching:
        if (encoder := self.encoder) is None:
            return Teaching(notices=tuple(self._notices))
        return Teaching(encoder.info.name, len(self._documents), encoder.texts, encoder.encoded, tuple(self._notices))

    def taught(self, model: Model) -> bool:
        """Whether a model has this encoder, and this source of unlabelled documents."""
        theirs, ours = (each.info if each else None for each in (model.encoder, self.encoder))
        return theirs == ours and model.settings.unlabelled == self._settings.unlabelled

    def fit(self, material: TrainingSet) -> Model:
        named = self._settings.value_paths | fields_named(material.rules)
        material = replace(
            material, examples=with_values(self._workspace, material.examples, named, self._settings.fields)
        )
        self._notices += missing_fields(self._workspace, named, material.examples)
        if self._settings.evidence_fields and not material.examples:
            self._notices.append("Fields are evidence only once there are examples. Until then, write rules on them.")
        if self.encoder is None:
            return fit_model(material, self._tally.step)
        self._tally.step("Sampling the unlabelled documents")
        self._documents = load_unlabelled(self._workspace, self._settings, self._notices.append, self._unlabelled)
        model = fit_model(replace(material, encoder=self.encoder, unlabelled=self._documents), self._tally.step)
        self.encoder.settle()
        return model

    def _find(self, source: str, told: bool) -> Encoder | None:
        """The encoder that an earlier model got from the same source, so that only the first training needs the hub."""
        models = self._workspace.models
        infos = models.infos()
        kept = next((info.encoder for info in infos if info.encoder and source_for(info.settings) == source), None)
        if kept and not (told and Path(source).is_dir()) and models.assets.get(kept.digest):
            return self._workspace.encoder(kept)
        self._tally.step(f"Fetching the encoder {source}")
        try:
            bundle = fetch(source)
        except (FetchError, InputError) as error:
            misnamed = isinstance(error, InputError) and self._settings.encoder != "auto"
            if misnamed or self._has_encoder():
                hint = Hint('try again, or name a folder, another encoder or "none"', options=("encoder",))
                raise type(error)(f"{error.message}, so nothing was trained", hint) from None
            self._notices.append(f"This model uses words alone, since {error.message}. The next training tries again.")
            return None
        self.new_assets.append(bundle.parts)
        return OnnxEncoder(bundle)

    def _has_encoder(self) -> bool:
        models = self._workspace.models
        live = models.info(publication.model) if (publication := models.publication()) else None
        return any(info and info.encoder for info in (live, models.newest()))
