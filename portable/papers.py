"""What the download holds to be read: the manual as web pages, its example, and every licence notice."""

import html
import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import Distribution
from pathlib import Path
from string import Template

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from portable.places import CONDA, FILES, FOLDER, HERE, OODLE, ROOT, SITE

_COMMON = Path("/usr/share/common-licenses")
_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)


def page_html(text: str) -> str:
    """Turns one Markdown page of the manual into a web page that links to the others in its folder.

    A link to the source is left as text, since the download has none.
    """
    page = BeautifulSoup(MarkdownIt("commonmark").enable("table").render(text), "html.parser")
    for heading in page.select("h1, h2, h3, h4"):
        heading["id"] = re.sub(r"[^\w -]", "", heading.get_text().lower()).replace(" ", "-")
    for tag in page.select("a, img"):
        key = "href" if tag.name == "a" else "src"
        path, mark, anchor = str(tag[key]).partition("#")
        name = Path(path).name
        if name in ("", "README.md", "CHANGELOG.md") or (ROOT / "docs" / name).is_file():
            tag[key] = name.replace("README.md", "index.md").replace(".md", ".html") + mark + anchor
        elif "://" not in path:
            tag.unwrap()
    title = html.escape(text.partition("\n")[0].lstrip("# "))
    return Template((FILES / "page.html").read_text("utf-8")).substitute(title=title, body=page)


def write_manual(folder: Path) -> None:
    """Writes the README, the changelog and the docs as web pages, with their pictures, into a new folder."""
    shutil.copytree(ROOT / "docs", folder, ignore=shutil.ignore_patterns("*.md"))
    pages = {page.stem: page for page in (ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))}
    for name, source in {"index": ROOT / "README.md", **pages}.items():
        (folder / f"{name}.html").write_text(page_html(source.read_text("utf-8")), "utf-8")


def _notices() -> Iterator[tuple[str, list[Path]]]:
    """Yields the name of everything by others that the download holds, with the paths of its licence notices."""
    pinned = set(re.findall(r"^(\w+)=", (HERE / "python.txt").read_text("utf-8"), re.MULTILINE)) - {"ucrt"}
    for file in CONDA.glob("conda-meta/*.json"):
        record = json.loads(file.read_text("utf-8"))
        if record["name"] in pinned:
            folder = Path(record["extracted_package_dir"], "info", "licenses")
            yield f"{record['name']} {record['version']}", list(folder.rglob("*"))
    for folder in SITE.glob("*.dist-info"):
        if folder.name.startswith("aimscope"):
            continue
        package = Distribution.at(folder)
        files = [path for path in folder.rglob("*") if _NOTICE.search(str(path.relative_to(folder)))]
        if package.name.lower().startswith(("pyside6", "shiboken6")):  # Their wheels hold only the commercial terms.
            files = [FILES / "qt-notice.txt", _COMMON / "LGPL-3", _COMMON / "GPL-3"]
        yield f"{package.name} {package.version}", files
    yield "Inter", [ROOT / "resources" / "fonts" / "LICENSE.txt"]
    yield "MinGW-w64 runtime", [Path("/usr/share/doc/mingw-w64-common/copyright")]


def write_papers() -> None:
    """Writes the manual, the tutorial's project, the licence notices and the first steps into the download's folder."""
    write_manual(FOLDER / "manual")
    shutil.copytree(ROOT / "scenes" / "cottage", FOLDER / "scenes" / "cottage")  # The tutorial opens it.
    (FOLDER / "licences").mkdir()
    for name, paths in _notices():
        texts = [path.read_text("utf-8", "replace") for path in sorted(paths) if _is_text(path)]
        if not texts:
            raise SystemExit(f"No licence notice was found for {name}.")
        (FOLDER / "licences" / f"{name}.txt").write_text(f"\n\n{'=' * 80}\n\n".join(texts), "utf-8", newline="\r\n")
    for name in ("add-oodle.cmd", "Start here.txt"):
        text = (FILES / name).read_text("utf-8").replace("OODLE_PIN", OODLE)
        (FOLDER / name).write_text(text, "utf-8", newline="\r\n")


def _is_text(path: Path) -> bool:
    """Says whether a path is a file of plain text. Microsoft's terms also come in two other formats."""
    return path.is_file() and path.suffix.lower() not in (".docx", ".rtf")
