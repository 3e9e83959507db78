import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.documents import Document
from rubricator.core.rules import RuleError, RuleSet, check, sighting
from rubricator.core.rules.rule import Rule
from rubricator.core.rules.syntax import code_pattern, fields_named
from rubricator.core.text import Analyzer
from rubricator.formats.json_values import parse_record
from rubricator.formats.records import Location
from rubricator.store.sources import Verbatim

ANALYZER = Analyzer("en")
KETTLE = {
    "brand": "Acme Appliances",
    "price": 9.9,
    "stock": 10,
    "low": -5,
    "sku": "AB-12-3",
    "name": "An mp3 kettle",
    "tags": ["Steel", "fast boil"],
    "sale": True,
    "added": "2026-03-31T22:30:00Z",
    "supplier": {"code": "007", "lines": [{"shelf": "K1"}, {"shelf": "K2"}]},
    "Sales Rank": "1,299",
    "blank": "",
    "audience": {"concept": "adults", "status": "filed", "fingerprint": "f"},
}


def rules(*patterns):
    return RuleSet([Rule("concept", "any", pattern) for pattern in patterns], ANALYZER)


def fired(patterns, *sources):
    documents = [Document("", "Kettle", "It boils water.", source) for source in sources]
    return rules(*patterns).match(documents, ANALYZER.documents(documents)).toarray().tolist()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("brand:acme AND price:[0 TO 10]", True),
        ("brand:acme AND price:[10 TO 20]", False),
        ("kettle AND NOT brand:acme", False),
        ("kettle AND NOT colour:red", True),
        ("acme", False),
        ("brand:kettle", False),
        ('brand:"acme appliance"', True),
        ("brand:(other OR applia*)", True),
        ("brand:/ac.e/", True),
        ("brand.keyword:acme", False),
        ('brand.keyword:"ACME  appliances"', True),
        ("brand.keyword:acm*", True),
        ("brand.keyword:/acme/", False),
        ("brand.keyword:/acme.*/", True),
        ("brand:[a TO b}", True),
        ("price:9.90", True),
        ("price:9", False),
        ("price:{9.9 TO *]", False),
        ("price:>=9.9 AND price:<10", True),
        ("stock:[0 TO 10}", False),
        ("stock:<=10", True),
        ("stock:[9 TO 100]", True),
        ("low:[-10 TO -1]", True),
        (r"low:\-5", True),
        ("sku:ab-12-3", True),
        ("sku:AB-12", False),
        ("sku:AB-12*", True),
        ("name:mp3", True),
        ("tags:steel AND tags:boil", True),
        ('tags:"steel fast"', False),
        ("sale:true", True),
        ("added:2026-03-31", True),
        ("added:[2026-01-01 TO 2026-03-31]", True),
        ("added:>2026-03-31", False),
        ('added:["2026-04-01T00:00:00+02:00" TO *]', True),
        ("supplier.code:7", True),
        ("supplier.code.keyword:7", False),
        ("supplier.code.keyword:007", True),
        ("supplier.lines.shelf:k2", True),
        (r"Sales\ Rank:>1000", True),
        ("sku:*", True),
        ("_exists_:price", True),
        ("blank:* OR colour:*", False),
        ("audience.concept:adults", False),
    ],
)
def test_a_rule_reads_any_field(pattern, expected):
    assert fired([pattern], KETTLE, {}) == [[expected], ["NOT" in pattern]]


@pytest.mark.parametrize("price", [9.99, "9.99", "9,99", " 9.990 ", [100, 9.99]])
def test_a_number_is_the_same_however_a_file_gives_it(price):
    assert fired(["price:9.99", "price:[9 TO 10]", "price:>500"], {"price": price}) == [[True, True, False]]


@pytest.mark.parametrize("price", [None, "free", float("nan"), "inf", {"net": 5}, 10**400])
def test_what_is_no_number_lies_in_no_range(price):
    assert fired(["price:>0"], {"price": price}) == [[False]]


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("price:[10 TO 0]", "lower end first"),
        ("price:[0 TO ten]", "both ends"),
        ("added:[now-1d TO *]", "depend on the day"),
        ("low:-5", "below zero"),
        ("title:[a TO b]", "needs a field"),
        ("Title:oven", "small letters"),
        ("sku:A?-1", "only wildcard"),
    ],
)
def test_a_wrong_comparison_is_refused_with_its_reason(pattern, reason):
    with pytest.raises(RuleError, match=reason):
        check(pattern)


@given(
    st.lists(st.integers(-5, 5), max_size=6),
    st.lists(
        st.tuples(st.integers(-5, 5), st.integers(1, 4), st.sampled_from("[{"), st.sampled_from("]}")), min_size=1
    ),
)
def test_ranges_hold_what_plain_comparison_says(prices, ranges):
    patterns = [f"price:{opening}{low} TO {low + width}{closing}" for low, width, opening, closing in ranges]
    expected = [
        [
            (low <= price if opening == "[" else low < price)
            and (price <= low + width if closing == "]" else price < low + width)
            for low, width, opening, closing in ranges
        ]
        for price in prices
    ]
    assert fired(patterns, *({"price": price} for price in prices)) == expected


@given(st.text(min_size=1, max_size=12).filter(str.strip), st.sampled_from(["code", "Supplier Code", "a.b-c", "Nr:"]))
def test_any_code_is_matched_by_its_own_pattern_and_only_whole(code, path):
    assert fired([code_pattern(path, code)], {path: code}, {path: f"{code}-1"}) == [[True], [False]]


@pytest.mark.parametrize("number", ["1.5E7", "15000000.00", "10000000.50"])
def test_a_number_counts_alike_in_a_file_and_in_an_index_however_it_is_spelt(number):
    line = f'{{"price": {number}}}'
    sources = parse_record(line, Location("prices.jsonl", 1)).source, Verbatim.read(line.encode()).source
    assert fired(["price:>1000000", code_pattern("price", f"{float(number):.9g}")], *sources) == [[True, True]] * 2


def test_the_fields_of_rules_are_known_without_the_title_and_text():
    found = rules("title:a OR brand.keyword:b", "c NOT price:>1", "_exists_:a.b").rules
    assert fields_named(found) == {"brand", "price", "a.b"}


def test_a_match_by_fields_shows_their_values():
    found = sighting(rules("brand:acme AND price:<10"), Document("1", "Kettle", "It boils.", KETTLE))
    assert found.excerpt.text == "brand: Acme Appliances; price: 9.9"
