"""Draw the pictures of papers.md from its own blocks:  make pictures. It needs pdflatex and pdftoppm."""

import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

from PIL import Image, ImageOps

import reportgen

DOCS = Path(__file__).parent
STUDIES = DOCS.parent / "examples" / "paper"
# A call, its block and its picture.
EXAMPLE = re.compile(r"```python\n((\w+)\.[^`]+)```\s+```toml\n([^`]+)```\s+!\[[^]]*\]\(papers/([\w-]+)\.png\)")
TABLE_PAGE = r"""\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,array,booktabs}
\usepackage[textwidth=504bp]{geometry}\pagestyle{empty}\begin{document}\input{%s}\end{document}"""


def draw(study: str, block: str, name: str, folder: Path) -> None:
    blocks = {"figures": [], "results_tables": []}
    for kind, own in tomllib.loads(block).items():
        blocks["figures" if kind == "figures" else "results_tables"] = own
    reportgen.build(config=STUDIES / study / "report.toml", output=folder / "report", format="csv", **blocks)
    pdf = folder / "report" / "paper" / f"{name}.pdf"
    if blocks["results_tables"]:
        (folder / "page.tex").write_text(TABLE_PAGE % f"report/paper/{name}")
        subprocess.run(["pdflatex", "-interaction=batchmode", "page"], cwd=folder, check=True, capture_output=True)
        pdf = folder / "page.pdf"
    subprocess.run(["pdftoppm", "-r", "125", "-png", "-singlefile", pdf, folder / "page"], check=True)
    with Image.open(folder / "page.png") as page:
        cropped = ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 8, "white")
    cropped.quantize(128, Image.Quantize.FASTOCTREE).save(DOCS / "papers" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    (DOCS / "papers").mkdir(exist_ok=True)
    for _, study, block, name in EXAMPLE.findall((DOCS / "papers.md").read_text()):
        with tempfile.TemporaryDirectory() as scratch:
            draw(study, block, name, Path(scratch))
