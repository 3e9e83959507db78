"""The demo's help centre."""

from pathlib import Path

CONCEPTS = Path(__file__).with_name("concepts.jsonl")
EXAMPLES = Path(__file__).with_name("examples.jsonl")
ARTICLES = Path(__file__).with_name("articles.jsonl")
