"""A document of ACE 2005: its text, and its annotations."""

SGM = "<DOC><DOCID>d</DOCID>\n<TEXT>AT&amp;T fired the mayor of Ghent.</TEXT></DOC>"


def apf(*mentions, doctype='<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">'):
    def charseq(start, text):
        return f'<charseq START="{start}" END="{start + len(text) - 1}">{text}</charseq>'

    entities = "".join(
        f'<entity TYPE="{label}"><entity_mention ID="m{n}" TYPE="{kind}"><extent>'
        f"{charseq(*extent)}</extent><head>{charseq(*head)}</head></entity_mention></entity>"
        for n, (label, kind, extent, head) in enumerate(mentions)
    )
    timex = f"<timex2><timex2_mention>{charseq(11, 'fired')}</timex2_mention></timex2>"
    return f"{doctype}<source_file><document>{entities}{timex}</document></source_file>"


ACE = [
    ("ORG", "NAM", (2, "AT&amp;T"), (2, "AT&amp;T")),
    ("PER", "NOM", (17, "the mayor of Ghent"), (21, "mayor")),
]
