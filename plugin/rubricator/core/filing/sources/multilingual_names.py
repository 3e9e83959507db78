"""Names as a source of scores in a project of several languages: a dictionary for each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from rubricator.core.documents import Document
from rubricator.core.filing.sources.names import Mentions, NameSource
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.taxonomy.localizing import by_language, localized
from rubricator.core.taxonomy.translations import Translation
from rubricator.core.text import Analyzer, Tokens


def names_for(tree: Tree, analyzer: Analyzer) -> NameSource:
    return MultilingualNames(tree, analyzer) if len(analyzer.languages) > 1 else NameSource(tree, analyzer)


class MultilingualNames(NameSource):
    """It is itself the dictionary of the first language."""

    def __init__(self, tree: Tree, analyzer: Analyzer) -> None:
        first, *others = languages = analyzer.languages
        super().__init__(tree, analyzer, localized(tree.taxonomy, first, languages))
        self._tree = tree
        self._others = {
            language: NameSource(tree, analyzer.of(language), localized(tree.taxonomy, language, languages))
            for language in others
        }

    def of(self, language: str) -> NameSource:
        return self._others.get(language, self)

    def spelled(self) -> tuple[Tokens, list[int]]:
        """Each name once, as its own language stems it."""
        languages, parts, classes = self._analyzer.languages, [], []
        known = [by_language(self._tree.taxonomy[key], languages) for key in self._tree.class_ids]
        for language in languages:
            own = [(at, name) for at, each in enumerate(known) for name in each.get(language, Translation()).names]
            parts.append(self._analyzer.of(language).texts(name for _, name in own))
            classes += [column for column, _ in own]
        return reduce(Tokens.followed_by, parts), classes

    def score(self, documents: Sequence[Document], tokens: Tokens) -> Mentions:
        groups = self._analyzer.by_language(documents)
        if len(groups) < 2:
            return NameSource.score(self.of(next(iter(groups), "")), documents, tokens)
        parts = []
        for language, rows in groups.items():
            found = NameSource.score(self.of(language), [documents[row] for row in rows], tokens.take(rows))
            parts.append(replace(found, documents=rows[found.documents]))
        order = np.argsort(np.concatenate([each.documents for each in parts]), kind="stable")
        arrays = ("documents", "classes", "title", "text", "whole")
        joined: dict[str, Any] = {name: np.concatenate([getattr(e, name) for e in parts])[order] for name in arrays}
        return replace(parts[0], **joined)
