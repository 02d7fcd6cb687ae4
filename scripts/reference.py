"""A MkDocs hook that fills the reference page."""

from typing import Any

from scripts.public_api import describe, members, public_things


def on_page_markdown(markdown: str, *, page: Any, **_: Any) -> str:
    if page.file.src_uri != "reference.md":
        return markdown
    for name, thing in public_things():
        whole = describe(name, thing)
        markdown += f"\n\n## {name}\n\n"
        markdown += f"`{name}{whole.parameters}`\n\n" * bool(whole.parameters) + f"{whole.doc}\n\n"
        for each in members(thing):
            markdown += f"- `{each.name}{each.parameters}` {' '.join(each.doc.split())}\n"
    return markdown
