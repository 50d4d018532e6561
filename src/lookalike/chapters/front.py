"""What the first page says of the edition, and the banner of every page."""

from markupsafe import Markup

from lookalike.chapters.page import command, scale_note
from lookalike.figures import html
from lookalike.figures.html import fill
from lookalike.pipeline.edition import Edition

#: Where `lookalike site` puts its links.
OTHER_EDITIONS = "<!-- other editions -->"


def banner(edition: Edition) -> Markup:
    study = edition.study
    kind = "Simulated data: a test of the analysis, not evidence for any claim." if study.simulated else "Real data."
    private = "" if study.publishable else Markup(" <strong>Private: do not publish.</strong>")
    return fill("<strong>{}</strong> · {}{}", study.name, kind, private)


def introduction(edition: Edition) -> Markup:
    study = edition.study
    parts = [
        html.STYLE,
        fill("<p><strong>{}</strong></p>", study.title or study.name),
    ]
    parts += [html.paragraph(text) for text in (study.description, study.credit) if text]
    if study.simulated:
        body = Markup(
            "<p>Its study is simulated, so the truth is known, and one can see whether the analysis finds it. Nothing "
            "here is evidence for or against either paper. For the same book on real photographs and real gaze, run "
            "<code>make book STUDY=osie</code>.</p>"
        )
        parts.append(html.notice("This edition tests the analysis.", body))
    if not study.publishable:
        body = Markup(
            "<p>Its pages hold the study's images, and its file does not say <code>publishable = true</code>.</p>"
        )
        parts.append(html.notice("This edition is private.", body))
    rebuild = html.paragraph(fill("To rebuild this edition: <code>{}</code>", command(edition)))
    return Markup().join([*parts, Markup(OTHER_EDITIONS), scale_note(edition), rebuild])
