"""Whole builds, opened from disk in a browser that is offline."""

import re
import shutil
import time
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import yaml
from helpers import ROOT, append, edit, output, python
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from skimage import data

pytestmark = pytest.mark.slow

PAGES = [Path(entry["file"]).name for entry in yaml.safe_load((ROOT / "_toc.yml").read_text())["chapters"]]
# The attention paper's figures and tables, written out here so that none can be dropped along with its entry.
TO_REGENERATE = {
    "Fig. 1",
    "Fig. 2",
    "Stimuli",
    "Table A1",
    "Fig. 3",
    "Fig. 4",
    "Fig. B1",
    "Fig. B2",
    "Table 1",
    "Fig. 5 and C1",
    "Fig. 6",
    "Fig. C2 and C3",
    "Mixed models",
    "Dispersion as a covariate",
    "Fig. 7",
    "Fig. E1 to E3",
    "Tables F1 and F2",
    "Fig. G1",
    "Ranking",
}
OF_RELATIONS = {*(f"Fig. {number}" for number in range(2, 7)), *(f"Table {number}" for number in range(1, 7))}


def start(study, out, *more, **environment):
    return python("-m", "lookalike", "book", study, "--scale", "smoke", "--out", out, *more, **environment)


def entries(store):
    return {path: path.stat().st_mtime_ns for path in store.glob("*/*/manifest.json")}


def results(out):
    return {path.name: path.read_bytes() for path in (out / "results").iterdir()}


@pytest.fixture(scope="module")
def phantom(tmp_path_factory):
    out = tmp_path_factory.mktemp("phantom")
    output(start("phantom", out))
    return out


@pytest.fixture
def visit():
    """Opens a page, and fails the test on any error in the console or any request beyond the disk."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs Chromium or Chrome on PATH")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_context(offline=True).new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda request: request.url.startswith(("http", "ws")) and faults.append(request.url))

        def open_page(out, name):
            page.goto((out / "html" / ("index.html" if name == "index" else f"notebooks/{name}.html")).as_uri())
            expect(page.locator(".lk-chart > svg")).to_have_count(page.locator(".lk-chart").count())
            expect(page.locator(".math mjx-container > svg")).to_have_count(page.locator(".math").count())
            return page

        yield open_page
    assert faults == []


def test_every_page_draws_offline_and_says_that_it_is_simulated(phantom, visit):
    charts = formulas = 0
    for name in ["index", *PAGES]:
        page = visit(phantom, name)
        expect(page.locator(".bd-header-announcement")).to_contain_text("Simulated data")
        expect(page.locator("article")).to_contain_text("Built at smoke scale")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        charts, formulas = charts + page.locator(".lk-chart").count(), formulas + page.locator(".math").count()
    assert charts >= 30 and formulas >= 5
    expect(visit(phantom, "index").locator("article")).to_contain_text("make book STUDY=osie")


def test_every_figure_and_table_of_both_papers_is_drawn_beside_its_published_values(phantom, visit):
    drawn = """note => {
        const output = note.closest('.output');
        const inline = output.querySelector('table, .lk-grid, .lk-flow, .lk-strip');
        const figure = inline ? output : output.previousElementSibling;
        const pictures = figure.querySelectorAll('.lk-strip img').length;
        return pictures > 0 || figure.querySelectorAll('td, .lk-heat, .lk-flow li, .role-mark > *').length >= 4;
    }"""
    found = set()
    for name in PAGES:
        for note in visit(phantom, name).locator(".lk-paper").all():
            heading, _, published = note.inner_text().partition(". Published: ")
            assert published and note.evaluate(drawn), heading
            found.add(tuple(heading.split(" paper, ")))
    assert found == {("Attention", name) for name in TO_REGENERATE} | {("Relations", name) for name in OF_RELATIONS}
    table3 = visit(phantom, "steadiness").locator(".output:has([data-item=relations_table3])")
    expect(table3.locator("td", has_text="published 19.7")).to_have_text(re.compile(r"\d+.\[\d+,.\d+\]"))


def test_a_network_that_is_left_out_is_named_with_the_command_that_adds_it(phantom, visit):
    for name in ("training", "likeness", "learning"):
        expect(visit(phantom, name).locator(".lk-notice")).to_contain_text('SET="other_networks=resnet34,vgg19"')


def test_every_control_of_the_explorer_changes_what_it_should(phantom, visit):
    explorer = visit(phantom, "attention").locator(".lk-explorer")
    pictures = explorer.locator("img")
    expect(pictures).to_have_count(4)  # the image and a method's map; the image and a group's gaze

    def changed_by(menu):
        before = pictures.evaluate_all("all => all.map(image => image.src)")
        explorer.locator("select").nth(menu).select_option(index=1)
        explorer.page.wait_for_timeout(300)
        return [a != b for a, b in zip(before, pictures.evaluate_all("all => all.map(i => i.src)"), strict=True)]

    assert changed_by(0) == [True, True, True, True]
    assert changed_by(1) == [False, True, False, False]
    assert changed_by(2) == [False, False, False, True]
    explorer.locator(".noUi-handle").press("ArrowLeft")
    expect(pictures.nth(1)).to_have_css("opacity", "0.55")


def test_the_score_table_has_every_method_against_every_observer(phantom):
    scores = pl.read_csv(phantom / "results" / "scores.csv")
    assert scores.group_by("method").agg(pl.col("observer").n_unique())["observer"].to_list() == [22] * 8


def test_no_page_holds_a_local_path(phantom, shared_store):
    for path in [*(phantom / "html").rglob("*.html"), phantom / "html" / "searchindex.js", *phantom.glob("results/*")]:
        assert not any(str(local) in path.read_text() for local in (ROOT, phantom, shared_store)), path


def test_a_second_build_computes_nothing(phantom, shared_store, tmp_path):
    before = entries(shared_store)
    output(start("phantom", tmp_path))
    assert entries(shared_store) == before
    assert results(tmp_path) == results(phantom)


def test_a_killed_build_resumes_and_two_at_once_agree_with_an_unbroken_one(phantom, tmp_path):
    store, out = tmp_path / "store", tmp_path / "first"
    killed = start("phantom", out, LOOKALIKE_STORE=store)
    while not list(store.glob("train/*.draft/epoch-001*")) and killed.poll() is None:
        time.sleep(0.02)
    killed.kill()
    killed.communicate()
    finished = {path: made for path, made in entries(store).items() if "train/" not in str(path)}
    assert finished and not (out / "html").exists()

    for build in [start("phantom", folder, LOOKALIKE_STORE=store) for folder in (out, tmp_path / "second")]:
        output(build)
    assert finished.items() <= entries(store).items()
    assert results(out) == results(tmp_path / "second") == results(phantom)


def test_users_text_stays_text_and_what_is_missing_is_said(own_study, tmp_path, visit):
    name = "<img src=x onerror=alert(1)></script>{{1}} $a$ *b*"
    edit(own_study, 'name = "own"', f'name = "{name}"')
    edit(own_study, '["a", "b"]', f'["={name}", "b"]')
    edit(own_study.with_name("observers.csv"), ",a", f",={name}")
    own_study.with_name("maps").mkdir()
    for i in range(8):
        np.save(own_study.with_name("maps") / f"im{i}.npy", np.random.default_rng(i).random((6, 10)))
    append(own_study, f'[maps]\n"{name}" = "maps"')
    output(start(own_study, tmp_path / "out"))

    for chapter in ["index", *PAGES]:
        page = visit(tmp_path / "out", chapter)
        expect(page.locator(".bd-header-announcement")).to_have_text(f"{name} · Real data. Private: do not publish.")
        if chapter in ("dataset", "attention", "gaze", "likeness", "bounds", "models", "robustness"):
            expect(page.locator("article")).to_contain_text(name)
    expect(visit(tmp_path / "out", "training").locator("article")).to_contain_text("This study has no training set")
    assert "'=<img" in (tmp_path / "out" / "results" / "observers.csv").read_text()
    assert "p0" not in (tmp_path / "out" / "results" / "scores.csv").read_text()


@pytest.mark.parametrize("groups", [["all"], ["a", "b", "c", "nobody"]])
def test_any_number_of_groups_with_three_classes_mixed_sizes_and_missing_trials(groups, own_study, tmp_path, visit):
    edit(own_study, '["a", "b"]\nreference = "b"', f'{groups}\nreference = "{groups[0]}"')
    edit(own_study, '["clear", "spot"]', '["clear", "spot", "other"]')
    edit(own_study.with_name("images.csv"), "im0.png,clear\nim1.png,spot", "im0.png,other\nim1.png,other")
    members = [f"p{o},{groups[o // 2 % len(groups)]}" for o in range(6)]
    own_study.with_name("observers.csv").write_text("\n".join(["observer,group", *members]))
    gaze = pl.read_csv(own_study.with_name("gaze.csv"))
    gaze.filter((pl.col("observer") != "p0") | (pl.col("image") != "im3.png")).write_csv(
        own_study.with_name("gaze.csv")
    )
    Image.new("RGB", (60, 90), "grey").save(own_study.with_name("images") / "im2.png")
    append(own_study, '[maps]\nbrightness = "images"')
    output(start(own_study, tmp_path / "out"))

    for chapter in PAGES:
        visit(tmp_path / "out", chapter)
    contrasts = pl.read_csv(tmp_path / "out" / "results" / "contrasts.csv")
    assert len(contrasts) == (0 if groups == ["all"] else 4 * 2 * 3)  # scores, other groups, labels
    assert pl.read_csv(tmp_path / "out" / "results" / "constant_maps.csv").row(0)[1:] == (8, 1)


def test_a_study_without_gaze_says_so_and_simulates_none(real, tmp_path, visit):
    real("crohnipi")
    output(start("crohnipi", tmp_path, "--chapter", "likeness", "--set", "seed=2"))
    article = visit(tmp_path, "likeness").locator("article")
    expect(article).to_contain_text("This study has no gaze recordings")
    expect(article).to_contain_text("[[gaze]]")
    assert results(tmp_path) == {}


def test_a_folder_of_imagenet_images_feeds_the_tables_and_shows_in_no_page(tmp_path):
    folder = tmp_path / "My Photos"
    for name, pixels in (("n01/a.JPEG", data.coffee()), ("n02/a.JPEG", data.camera())):
        (folder / name).parent.mkdir(parents=True)
        Image.fromarray(pixels).save(folder / name)
    output(start("phantom", tmp_path / "out", "--chapter", "steadiness", "--set", f"imagenet={folder} seed=1"))
    tested = pl.read_csv(tmp_path / "out" / "results" / "steadiness_images.csv")
    assert sorted(tested["image"]) == ["n01/a.JPEG", "n02/a.JPEG"]
    for page in (tmp_path / "out" / "html").rglob("*.html"):
        assert "photos" not in page.read_text().lower() and "data:image" not in page.read_text()


def test_plain_papermill_runs_a_chapter_alone(tmp_path):
    output(python("-m", "jupytext", "--to", "ipynb", "-o", tmp_path / "in.ipynb", ROOT / "notebooks" / "gaze.py"))
    spread = []
    for sigma in (10, 30):
        parameters = ["-p", "scale", "smoke", "-p", "sigma", sigma, "-p", "results", tmp_path]
        output(python("-m", "papermill", tmp_path / "in.ipynb", tmp_path / "out.ipynb", *parameters))
        spread.append(pl.read_csv(tmp_path / "leave_one_out.csv")["cc"].mean())
    assert spread[0] < spread[1]
    misspelt = [tmp_path / "in.ipynb", tmp_path / "out.ipynb", "-p", "sigam", 30]
    printed = output(python("-m", "papermill", *misspelt, LOOKALIKE_STORE=tmp_path / "store"), code=1)
    assert "Did you mean 'sigma'" in printed and not (tmp_path / "store").exists()


def test_the_wheel_carries_what_a_build_needs(tmp_path):
    output(python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT))
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "src")
    arguments = ["-m", "lookalike", "book", "--scale", "smoke", "--chapter", "dataset"]
    output(python(*arguments, project=tmp_path, cwd=tmp_path))
    assert (tmp_path / "_build" / "phantom-smoke-dataset" / "html" / "notebooks" / "dataset.html").is_file()
    found = output(python("-c", "from lookalike import places; print(places.CONTENT)", project=tmp_path))
    assert found.startswith(str(tmp_path))
