"""Pictures of the awkward reports in samples.py, to be read by eye: `make gallery`.

Each report is saved as a page, as Markdown and as terminal text, and the page is pictured on a
laptop, on a phone, in dark mode and in print.
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright
from render.conftest import QUIET
from render.samples import KINDS, page_of, sample

SCREENS = {"laptop": (1200, "light"), "phone": (360, "light"), "dark": (1200, "dark")}


def take_pictures(tab, kind, folder):
    stem = kind.replace(" ", "-")
    texts = {
        "html": page_of(kind),
        "md": sample(kind).to_markdown(),
        "txt": sample(kind).to_text(),
        "all.txt": sample(kind).to_text(everything=True),
    }
    for suffix, text in texts.items():
        (folder / f"{stem}.{suffix}").write_text(text, encoding="utf-8")
    tab.goto((folder / f"{stem}.html").resolve().as_uri())
    for name, (width, scheme) in SCREENS.items():
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.screenshot(path=folder / f"{stem}.{name}.png", full_page=True)
    tab.pdf(path=folder / f"{stem}.pdf", format="A4")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, help=f"of: {', '.join(KINDS)}")
    parser.add_argument("--into", type=Path, default=Path("build/gallery"))
    asked = parser.parse_args()
    asked.into.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        tab = browser.new_page()
        for kind in asked.kinds:
            take_pictures(tab, kind, asked.into)


if __name__ == "__main__":
    main()
