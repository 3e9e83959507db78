"""The analyzer that a project's settings and concepts call for."""

from collections import defaultdict

from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.localizing import by_language
from rubricator.core.text import Analyzer
from rubricator.core.text.detection import LanguageDetector
from rubricator.core.text.multilingual import MultilingualAnalyzer


def analyzer_for(settings: Settings, taxonomy: Taxonomy) -> Analyzer:
    if not settings.other_languages:
        return Analyzer(settings.language)

    def names() -> dict[str, str]:
        """A concept without a label in some language lends it its own, which then tells no language."""
        found = defaultdict[str, set[str]](set)
        for concept in taxonomy:
            known = by_language(concept, settings.languages)
            unlabelled = {language for language, each in known.items() if not each.label}
            for language, each in known.items():
                for name in each.names:
                    found[name.casefold()] |= {language, *unlabelled}
        return {name: min(languages) for name, languages in found.items() if len(languages) == 1}

    return MultilingualAnalyzer(
        settings.languages, LanguageDetector(settings.languages, settings.language_field, names)
    )
