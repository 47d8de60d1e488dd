"""Whom the ready linker takes a mention for, how sure it is, and what it then rewrites."""

import re

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_mdrnn import InputError, api, pronoun_edits, replace_pronouns


@pytest.fixture(scope="module")
def web():
    return spacy.load("en_mg_web")


def chains_at(nlp, marked):
    """In "{Ann|1}", the number says which of the marked words are one entity."""
    text, marks = "", []
    for words, number, plain in re.findall(r"\{(.+?)\|(\d)\}|([^{]+)", marked, re.DOTALL):
        if words:
            marks.append((len(text), len(text) + len(words), number))
        text += words or plain
    doc = nlp(text)
    return [(number, doc.char_span(a, b)._.mention_chain.number) for a, b, number in marks]


@pytest.mark.parametrize(
    "marked",
    [
        "{The Green Party|1} lost its seat. {The Liberal Party|2} won it.",
        "Rain fell in {South Dakota|1}. {North Dakota|2} stayed dry.",
        "{Mr Haddad|1} came with his son, {Karim Haddad|2}.",
        "{Nora Quinn|1} rang {her mother|2}.",
        "{Margaret|1} hired {Robert|2} in May. {He|2} thanked {her|1}.",
        "{Omar|1} wrote to {Aisha|2}. {She|2} never answered.",
        "{Ines|1}: {I|1} can go.\n{Pavel|2}: {I|2} cannot. Will {you|1} call?",
        '"{I|1} am cold," said {Edith|1}. "{I|2} am not," said {Walter|2}.',
        "Dear {Mr. Ferris|1},\n\n{I|2} have {your|1} keys.\n\nKind regards,\n{Lena Holm|2}",
        "{Robert Lang|1} chairs it. {Bob Lang|1} is 60.",
        "{The International Energy Agency|1} warned of cuts. {The IEA|1} met on Monday.",
        "{Spain and Italy|1} opposed the plan. {They|1} want more time.",
        "{The pilot and the mechanic|1} came in. {They|1} asked for tea.",
        "{The tenant|1} phoned {Dr. Okoye|2}. {The tenant|1} had a fever.",
        "{Olga|1} met {Rita|2} at the gate and hugged {her|2}.",
        "{The town of Kisumu|1} grew. {Kisumu|1} has a port.",
    ],
)
def test_who_is_who(web, marked):
    pairs = set(chains_at(web, marked))
    assert len(pairs) == len({n for n, _ in pairs}) == len({chain for _, chain in pairs})


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("CEO Lisa Su spoke. Su took no questions.", [("Lisa Su", ["Su"])]),
        ("Mr. Holt bowed, and Mrs. Holt smiled.", [("Mr. Holt", []), ("Mrs. Holt", [])]),
        ("Dr. Osei runs the ward.", [("Osei", [])]),
        ("Former Kenyan Prime Minister Raila Odinga spoke.", [("Raila Odinga", [])]),
    ],
)
def test_a_name_is_bare_unless_its_title_tells_people_apart(web, text, names):
    people = [chain for chain in web(text)._.mention_chains if chain.label == "PER"]
    assert [(chain.name, chain.aliases) for chain in people] == names


def test_a_list_is_a_mention_only_where_a_pronoun_may_mean_it(web):
    def mentions(text):
        doc = web(text)
        return [span.text for span in doc.spans["mg"]]

    assert "Chile, Peru and Bolivia" in mentions(
        "Chile, Peru and Bolivia met. They agreed."
    )
    assert "Chile, and Peru" not in mentions("We flew to Chile, and Peru asked them why.")
    assert "Chile and Peru" not in mentions("Chile and Peru met in May.")


def test_without_following_speakers_a_chat_has_other_chains():
    config = {"components.mention_linker.follow_speakers": False}
    nlp, chat = (
        spacy.load("en_mg_web", config=config),
        "Ines: I can.\nPavel: I cannot.\nInes: I do.",
    )
    apart = [[s.start for s in chain.mentions] for chain in nlp(chat)._.mention_chains]
    nlp.get_pipe("mention_linker").follow_speakers = True
    followed = [[s.start for s in chain.mentions] for chain in nlp(chat)._.mention_chains]
    assert followed == [[0, 2, 13, 15], [6, 8]] != apart


def test_a_toss_up_has_a_lower_score_than_a_clear_link(web):
    def score(text):
        doc = web(text)
        return next(s for s in doc.spans["mg"] if s.text == "She")._.mention_link_score

    assert (
        0
        < score("Anna met Maria at noon. She smiled.")
        < score("Anna woke at noon. She smiled.")
        < 1
    )


def test_link_scores_survive_and_predict_writes_them(web):
    doc = web("Marie Curie moved to Paris. She worked there.")
    scores = [span._.mention_link_score for span in doc.spans["mg"]]
    assert scores[0] == doc.ents[0]._.mention_link_score == 1
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(web.vocab)
    for copy in (stored, Doc(web.vocab).from_bytes(doc.to_bytes())):
        assert [span._.mention_link_score for span in copy.spans["mg"]] == scores
    written = [span["link_score"] for span in api.predict(web, [doc.text]).spans]
    assert written == pytest.approx(scores, abs=1e-6)


def test_edits_have_offsets_and_scores_and_follow_the_threshold(web):
    doc = web("Marie Curie moved to Paris. She worked there.")
    [(start, end, text, score)] = pronoun_edits(doc)
    assert (doc.text[start:end], text) == ("She", "Marie Curie")
    assert replace_pronouns(doc, threshold=score) != doc.text
    assert replace_pronouns(doc, threshold=score + 1e-6) == doc.text
    with pytest.raises(InputError, match="from 0 to 1"):
        pronoun_edits(doc, threshold=80)


@pytest.mark.parametrize(
    ("text", "rewritten"),
    [
        (
            "The pilots left. Their shift was over.",
            "The pilots left. The pilots' shift was over.",
        ),
        ("We sold a piano. It was old.", "We sold a piano. The piano was old."),
        ("The pilots called. They're late.", None),
        ("Ann Lee hurt herself. I saw you.", None),
        ("Acme holds a fair. It is raining.", None),
    ],
)
def test_at_any_threshold_the_result_is_english(web, text, rewritten):
    assert replace_pronouns(web(text), threshold=0) == (rewritten or text)


def test_evaluate_lists_wrong_links_and_gives_their_curve(web, tmp_path):
    text = "Marie Curie left. She slept. Marie Curie woke. Tom Hale sang."
    mentions = [(0, 11, "a"), (18, 21, "b"), (29, 40, "c"), (47, 55, "a")]
    spans = [
        {"start": a, "end": b, "label": "PER", "chain": chain} for a, b, chain in mentions
    ]
    result = api.evaluate(web, [{"text": text, "spans": spans}], html=tmp_path / "r.html")
    wrong = [
        (e.error, e.predicted_start, e.linked_start) for e in result.errors if e.linked_text
    ]
    assert wrong == [
        ("wrong pronoun", 18, 0),
        ("merged entities", 29, 0),
        ("split entity", 47, 0),
    ]
    assert all(
        0 < e.link_score <= 1 and "Curie" in e.context
        for e in result.errors
        if e.linked_text
    )
    links = result.scores["scores"]["spans_mg"]["links"]
    assert links["curve"][0]["p"] == 0 and links["calibration"]["error"] > 0.5
    assert "“She” is linked to “Marie Curie” · link score" in (
        tmp_path / "r.html"
    ).read_text("utf-8")


def test_a_name_in_the_plural_owns_with_a_bare_apostrophe(web):
    doc = web("The Democrats lost their majority.")
    assert replace_pronouns(doc, 0) == "The Democrats lost the Democrats' majority."
