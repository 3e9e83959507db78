"""One page that needs no other file and runs no script."""

from collections.abc import Sequence
from html import escape

from rubricator.formats.dossiers.outline import Block, Run

_TAGS = {"title": "h1", "section": "h2", "document": "h3", "change": "h4", "quote": "blockquote"}
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ max-width: 46rem; margin: 3rem auto; padding: 0 1rem; font: 1.05rem/1.55 Georgia, serif; color: #1f1d1a; }}
h1, h2, h3, h4 {{ font-family: system-ui, sans-serif; line-height: 1.3; break-after: avoid; }}
h2 {{ margin-top: 3rem; padding-bottom: .3rem; border-bottom: 2px solid #a52a1d; }}
h3 {{ margin: 2.2rem 0 .3rem; font-size: 1.1rem; }}
h4 {{ margin: 1.4rem 0 0; font-size: .95rem; color: #a52a1d; }}
p, blockquote {{ margin: .5rem 0; white-space: pre-line; overflow-wrap: anywhere; }}
blockquote {{ padding-left: 1rem; border-left: 3px solid #d8d2c8; font-size: .95rem; }}
a {{ color: #1c4f91; }}
.aside {{ font: .9rem/1.5 system-ui, sans-serif; color: #5a554d; }}
.item, .subitem {{ display: list-item; margin: .25rem 0 .25rem 1.2rem; }}
.subitem {{ margin-left: 2.6rem; list-style: circle; }}
</style>
</head>
<body>
{body}
</body>
</html>
"""


def write(blocks: Sequence[Block]) -> bytes:
    return _PAGE.format(title=escape(blocks[0].runs[0].text), body="\n".join(map(_element, blocks))).encode()


def _element(block: Block) -> str:
    tag = _TAGS.get(block.style, "p")
    anchor = f' id="{block.anchor}"' if block.anchor else ""
    return f'<{tag} class="{block.style}"{anchor}>{"".join(map(_run, block.runs))}</{tag}>'


def _run(run: Run) -> str:
    text = f"<strong>{escape(run.text)}</strong>" if run.strong else escape(run.text)
    return f'<a href="{escape(run.link)}">{text}</a>' if run.link else text
