import gettext
import io
import re
from pathlib import Path

import pytest
from babel.messages.extract import extract
from babel.messages.pofile import read_po
from django.utils.translation.template import templatize

import review
from alerts.errors import Refusal
from db import choices
from review.console.labels import LABELS
from review.console.refusals import WORDS
from tests.support.browser import FALSE_COMFORT

CATALOGUE = "locale/zh_Hans/LC_MESSAGES/django.po"
REMEDY = "in the app's folder, run `django-admin makemessages -l zh_Hans --no-location` and `compilemessages`"
CALLS = {
    "_": None,
    "gettext": None,
    "gettext_lazy": None,
    "ngettext": (1, 2),
    "pgettext": ((1, "c"), 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def in_source(app):
    sources = [path.read_text() for path in app.rglob("*.py")]
    # Indented, the filler that stands for a template's markup is not valid Python.
    sources += [re.sub(r"(?m)^\s+", "", templatize(path.read_text())) for path in app.rglob("*.html")]
    found = (extract("python", io.BytesIO(source.encode()), CALLS) for source in sources)
    return {(context, message) for messages in found for _, message, _, context in messages}


@pytest.fixture(scope="module", params=["console", "access"])
def app(request):
    return Path(review.__file__).parent / request.param


@pytest.fixture(scope="module")
def messages(app):
    with (app / CATALOGUE).open("rb") as file:
        return [message for message in read_po(file) if message.id]


def first(words):
    return words if isinstance(words, str) else words[0]


def test_the_catalogue_has_every_string_of_the_source_and_no_other(app, messages):
    assert {(message.context, message.id) for message in messages} == in_source(app), REMEDY


def test_every_string_is_in_chinese_with_its_placeholders(messages):
    placeholders = re.compile(r"%(?:\(\w+\))?[sd]").findall
    for message in messages:
        chinese = first(message.string)
        assert re.search(r"[一-鿿]", chinese) and not message.fuzzy, message.id
        assert sorted(placeholders(chinese)) == sorted(placeholders(first(message.id)))


def test_the_compiled_catalogue_is_current(app, messages):
    with (app / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for message in messages:
        if message.pluralizable:
            found = compiled.ngettext(*message.id, 1)
        else:
            found = (
                compiled.pgettext(message.context, message.id)
                if message.context
                else compiled.gettext(message.id)
            )
        assert found == first(message.string), REMEDY


def test_no_template_has_words_outside_a_translation_tag(app):
    names_and_keys = {"Handrail", "English", "HTTP", "Ctrl", "Enter", "Esc"}
    for path in app.rglob("*.html"):
        markup = re.sub(r"(?s){% blocktranslate.*?endblocktranslate %}", "", path.read_text())
        markup = re.sub(r"(?s){% block main_class.*?endblock %}|{%.*?%}|{{.*?}}|{#.*?#}", "", markup)
        spoken = re.findall(r'(?:aria-label|title|alt|placeholder|data-confirm)="([^"]*)"', markup)
        text = " ".join([re.sub(r"<[^>]*>|&\w+;", " ", markup), *spoken])
        assert set(re.findall(r"[A-Za-z]{2,}", text)) <= names_and_keys, path.name


def test_nothing_calls_a_person_out_of_danger(messages):
    assert not [message.id for message in messages if FALSE_COMFORT.search(f"{message.id} {message.string}")]


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("state", choices.CaseState),
        ("closure", choices.Closure),
        ("reason", choices.Reason),
        ("finding", choices.FINDINGS),
        ("answer", choices.Answer),
        ("action", choices.Action),
        ("dismissal", choices.Dismissal),
        ("reveal", choices.RevealReason),
        ("referral", choices.ReferralState),
        ("outcome", choices.Outcome),
        ("offer", choices.OfferState),
        ("decline", choices.DeclineReason),
        ("channel", choices.Channel),
        ("event", choices.Event),
        ("delivery", choices.DeliveryState),
        ("alarm", choices.AlarmKind),
    ],
)
def test_every_stored_code_has_words(kind, codes):
    assert set(LABELS[kind]) == set(codes)


def test_every_refusal_has_words():
    assert set(WORDS) == set(Refusal)
