"""Prints a page's `sh` blocks as one script, in which each command keeps its line number."""

import re
import sys
from pathlib import Path

from markdown_it import MarkdownIt

# A block with the wrong fence must not change this machine, or call another.
BEYOND_LOOPBACK = re.compile(
    r"^\s*(sudo|cargo|docker|kubectl|npx)\b"
    r"|(--to|--storefront|curl(\s[^{\n|]*?)?)\s+['\"]?https?://(?!localhost\b|127\.0\.0\.1\b)",
    re.MULTILINE,
)

page = Path(sys.argv[1])
script = ""
for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
    if block.type == "fence" and block.info.strip() == "sh" and block.map:
        fence_line = block.map[0] + 1
        if found := BEYOND_LOOPBACK.search(block.content):
            sys.exit(f"{page}:{fence_line}: `{found[0].strip()}` cannot run on loopback, so fence its block as `shell`")
        script += "\n" * (fence_line - script.count("\n")) + block.content
print(script, end="")
