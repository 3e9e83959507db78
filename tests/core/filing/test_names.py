import pytest

from rubricator.core.rules.rule import Rule
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from support.topics import TOPICS, examples, file_one, fit, tree

AILMENTS = tree(
    "blood/anemia",
    "blood/sickle cell anemia",
    "blood/leukemia",
    "skin/acne",
    "skin/12.4 Burns & Scalds",
    leukemia=("ALL", "blood cancer"),
)


@pytest.fixture(scope="module")
def bare():
    return fit(AILMENTS)


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("", "How is acne treated?", ("acne",)),
        ("", "Living with blood cancers", ("leukemia",)),
        ("Sickle cell anemia", "", ("sickle cell anemia",)),
        ("Acne", "Unlike anemia, it is seen at once. Anemia is not.", ("acne",)),
        ("", "A child with ALL", ("leukemia",)),
        ("", "That is all", ()),
        ("First aid for scalds", "", ("12.4 Burns & Scalds",)),
        ("", "Anemia or leukemia?", ("blood",)),
        ("", "Anemia or acne?", ()),
        ("Skin", "", ("skin",)),
        ("Skin: acne", "", ("acne",)),
    ],
)
def test_a_bare_taxonomy_files_by_names(bare, title, text, expected):
    assert file_one(bare, text, title).concepts == expected


@pytest.mark.parametrize(
    ("labels", "title", "text", "expected"),
    [
        ("C++,C#", "Vitamin C", "", ()),
        ("C++", "Vitamin C", "", ()),
        ("C", "Templates in C++", "", ()),
        ("C,C++,C#", "Pointers in C.", "", ("C",)),
        ("C,C++,C#", "Templates in c++17", "", ("C++",)),
        ("C,C++,C#", "", "<p>Events in <b>C#</b></p>", ("C#",)),
        ("C,C++,C#", "C++", "It grew out of C, and led to C#.", ("C++",)),
        ("C,C++,C#", "学习C++语言", "", ("C++",)),
        ("C++ programming", "C programming", "", ()),
        ("C,C++,C#", "On .NET and F#", "Größe, naïve a+ <b>and</b> then C++", ("C++",)),
        (".NET", "Net income", "See example.net...net", ()),
        (".NET,Net", "Moving to .net 8", "", (".NET",)),
        (".NET,Net", "Mending a net", "", ("Net",)),
        (".NET", "Hosting ASP.NET", "", (".NET",)),
        ("ASP.NET", "Hosting asp.net", "", ("ASP.NET",)),
        ("Notepad,Notepad++", "Plugins for Notepad++", "", ("Notepad++",)),
        ("LGBTQ+ rights", "LGBTQ rights", "", ("LGBTQ+ rights",)),
    ],
)
def test_signs_tell_names_apart(labels, title, text, expected):
    model = fit(Taxonomy(Concept(label, label) for label in [*labels.split(","), "Java"]))
    assert file_one(model, text, title).concepts == expected


def test_without_examples_nothing_is_promised(bare):
    assert file_one(bare, "acne").confidence is None
    assert not bare.quality.outcome.supported
    assert "no examples" in bare.quality.caveat


def test_a_label_used_twice_is_told_apart_by_its_parent():
    tops = [Concept(top, top) for top in ("cameras", "phones")]
    model = fit(Taxonomy([*tops, *(Concept(f"{top.id}-bags", "bags", (top.id,)) for top in tops)]))
    assert file_one(model, "", "Bags for phones").concepts == ("phones-bags",)


def test_rules_file_without_examples():
    rules = [Rule("concept", "acne", "pimple*"), Rule("concept", "anemia", '"low iron"', "always")]
    model = fit(AILMENTS, rules=rules)
    assert [file_one(model, text).concepts for text in ("pimples", "low iron", "high iron")] == [
        ("acne",),
        ("anemia",),
        (),
    ]


def test_a_new_concept_is_found_by_name_beside_those_with_examples():
    model = fit(Taxonomy([*TOPICS, Concept("figs", "Figs", ("fruit",))]), examples(120))
    assert file_one(model, "They keep for months.", "Drying figs").concepts == ("figs",)
