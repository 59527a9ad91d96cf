"""Markdown, pictures and formulas, as every page shows them."""

import base64
import io
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from PIL import Image

from course_svm.classroom._course.installed import notebooks
from course_svm.classroom._pages.markup import TEMPLATES, markdown, message, typesetter


def photograph(size=(4, 3), kind="PNG", **options):
    content = io.BytesIO()
    Image.effect_noise(size, 60).save(content, kind, **options)
    return content.getvalue()


def soup(*arguments, **options):
    return BeautifulSoup(markdown(*arguments, **options), "html.parser")


@pytest.mark.parametrize(
    "source",
    [
        "<b onclick=x>bold</b>",
        "<script>alert(1)</script>",
        r"$\text{<b>x</b>}$ and $\href{javascript:x}{y}$",
        "![x](https://example.org/x.png) [y](javascript:x) <img src=x onerror=y>",
        r"$\frac{<b>$",
        "half an emoji, \ud83d<b>",
        "> " * 5000 + "<b>",
        "\ue0007\ue001 [a](mine.html '$\" onclick=\"x$')",
    ],
    ids=range(8),
)
def test_a_students_markup_stays_text(source):
    tags = soup(source).find_all()
    assert not {tag.name for tag in tags} & {"b", "script", "img"}
    assert not [tag for tag in tags if {"href", "src", "onclick"} & tag.attrs.keys()]


def test_a_formula_reaches_the_page_as_typed():
    typed = ["$a*b<c*d$", r"\(x_1\)", r"\\(x_2\\)", "$$\na\n- b\n$$", r"\[y\]", "$|x|$"]
    source = " and ".join(typed[:5]) + f"\n\n|a|\n|-|\n|{typed[5]}|\n\n`$no$` costs \\$1 or \\$2"
    assert [span.text for span in soup(source)(class_="tex")] == typed
    assert (
        message("X * y, `<c>`, $w$")
        == 'X * y, <code>&lt;c&gt;</code>, <span class="tex">$w$</span>'
    )


@pytest.mark.parametrize(
    "source",
    [
        "![](attachment:p.png)",
        "![](my%20proof.png)",
        "![](my proof.png)",
        "![mine](./photos/My%20Proof.PNG)",
        r"![](C:\Users\me\my%20proof.png)",
        '<img width=300 src="my proof.png">',
        "![](data:image/png;base64,{})",
    ],
)
def test_a_picture_is_inside_the_page_however_it_was_put_in(source):
    content = photograph((300, 300))
    encoded = base64.b64encode(content).decode()
    page = soup(
        source.format(encoded), {"p.png": {"image/png": encoded}}, {"my proof.png": content}
    )
    assert page.img["src"].endswith(encoded)


def test_a_large_photograph_is_made_small_and_upright():
    turned = Image.Exif()
    turned[0x0112] = 6
    page = soup("![](p.jpg)", files={"p.jpg": photograph((2400, 600), "JPEG", exif=turned)})
    shown = Image.open(io.BytesIO(base64.b64decode(page.img["src"].partition(",")[2])))
    assert shown.size == (450, 1800)
    assert "cannot be shown here: gone.png" in " ".join(soup("![](gone.png)").text.split())


def test_formulas_are_typeset_faithfully_or_left_as_typed(page):
    def show(source):
        style = (TEMPLATES / "math.css").read_text(encoding="utf-8")
        page.evaluate("html => document.body.innerHTML = html", f"<style>{style}</style>{source}")
        page.evaluate("typeset(document)")
        return page.locator(".tex")

    def css(tex, selector, name):
        found = show(markdown(tex)).locator(selector).first
        return found.evaluate("(one, name) => getComputedStyle(one)[name]", name)

    page.set_content(f"<!DOCTYPE html><script>{typesetter()}</script>")
    assert "gradient" in css(r"$\cancel{b}$", ".updiagonalstrike", "backgroundImage")
    assert css(r"\(\boxed{x}\)", ".box", "borderTopWidth") == "1px"
    assert css(r"$\mathbf{w}$", "mi", "fontWeight") == "700"
    assert css(r"$$a \geq 1 \tag{1}$$", "mtd:last-child", "paddingLeft") != "0px"
    assert show(markdown(r"$\mathbb{R}\mathcal{L}$")).locator("mi").all_text_contents() == [
        "ℝ",
        "ℒ",
    ]
    assert show(markdown(r"$\arg\max$")).locator("mi").all_text_contents() == ["arg", "max"]
    assert show(markdown(r"$$a \\ b$$")).locator("mtr").count() == 2
    for opening, closing in ["()", ("\\lVert", "\\rVert")]:
        brackets = show(markdown(rf"$$\Bigl{opening} x \Bigr{closing}^2$$")).locator("mo").all()
        assert len({round(one.bounding_box()["height"]) for one in brackets}) == 1
    assert show(markdown("So $x$, and.")).locator("math").text_content().endswith(",")
    for typed in [r"$\nosuch{x}$", r"$\frac{1$", r"$\href{https://a.b}{c}$", r"$\def\a{\a}\a$"]:
        assert show(markdown(typed)).inner_text() == typed

    for path in notebooks().glob("assignments/release/*/*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        prose = [cell.source for cell in cells if cell.cell_type == "markdown"]
        show("".join(markdown(source, allow_html=True) for source in prose))
        typed = re.findall(r"(?s)\$\$.+?\$\$|\$.+?\$", re.sub("`.+?`", "", "\n".join(prose)))
        assert page.locator(".tex:has(math)").count() == len(typed), path.name
