"""A model with some concepts defined anew, to try the definitions without training."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
import numpy as np

from rubricator.core.arrays.dense import on_grid
from rubricator.core.filing.meaning.descriptions import describe
from rubricator.core.filing.meaning.prototypes import DESCRIPTION_AS_EXAMPLES
from rubricator.core.model import Model
from rubricator.core.taxonomy import Taxonomy


def with_definitions(model: Model, definitions: Mapping[str, str]) -> Model:
    """Each concept's prototype moves as its description does, and the less, the more examples it has."""
    filer, encoder, old = model.filer, model.encoder, model.taxonomy
    source, cascade = filer.meaning, filer.calibration.cascade
    rows = [row for row, concept_id in enumerate(filer.tree.class_ids) if concept_id in definitions]
    if not (encoder and source and cascade and rows):
        return model
    new = Taxonomy(replace(each, definition=definitions[each.id]) if each.id in definitions else each for each in old)
    ids = [filer.tree.class_ids[row] for row in rows]
    before, after = (describe(taxonomy, ids, encoder, model.settings.languages) for taxonomy in (old, new))
    examples = np.bincount(source.truth.indices, minlength=len(source.prototypes))[rows]
    share = DESCRIPTION_AS_EXAMPLES / (DESCRIPTION_AS_EXAMPLES + examples)
    if (record := model.quality.meaning) and record.unlabelled:
        # Half of a prototype then comes from the documents that it won. Through those, training would also teach the
        # words the new definition, for which the encoder stands in here.
        share, cascade = share / 2, replace(cascade, sure_from=np.inf)
    prototypes = source.prototypes.copy()
    prototypes[rows] = on_grid(prototypes[rows] + share[:, None] * (after - before))
    calibration = msgspec.structs.replace(filer.calibration, cascade=cascade)
    tried = replace(
        model, filer=replace(filer, meaning=replace(source, prototypes=prototypes), calibration=calibration)
    )
    tried.id = model.id
    return tried
