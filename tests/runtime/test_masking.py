import base64
import html
import json
import random
from urllib.parse import quote, quote_plus

import pytest

from plugsmith.runtime.run.masking import MASK, mask

SECRETS = [
    "sk-live-0123456789abcdef",
    "p@ss/w+rd =&?\"한\\글'😀~",
    "???>>>???>>>",
    "line one is long\nline two is longer",
]
SPELLINGS = [
    str,
    quote,
    quote_plus,
    html.escape,
    lambda text: quote(text, safe=""),
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    lambda text: repr(text)[1:-1],
    lambda text: repr(text.encode())[2:-1],
    lambda text: text.encode().hex(),
]


@pytest.mark.parametrize("secret", SECRETS)
def test_each_spelling_is_masked_whole(secret):
    for spell in SPELLINGS:
        assert mask(f"before <{spell(secret)}> after", [secret]) == f"before <{MASK}> after", spell(secret)


@pytest.mark.parametrize(
    "encode",
    [
        base64.b64encode,
        base64.urlsafe_b64encode,
        base64.encodebytes,
        lambda raw: quote(base64.b64encode(raw), safe="").encode(),
    ],
)
def test_base64_tells_nothing_of_a_secret_at_any_alignment(encode):
    chance = random.Random(4)
    for _ in range(60):
        before, after, size = (
            chance.randbytes(chance.randrange(70)),
            chance.randbytes(chance.randrange(5)),
            chance.randrange(6, 60),
        )
        one, other = ("".join(chance.choices("abcXYZ019?>~/+", k=size)) for _ in range(2))
        shown = [mask(encode(before + each.encode() + after).decode(), [each]) for each in (one, other)]
        assert MASK in shown[0]
        assert shown[0] == shown[1]


def test_overlapping_secrets_leave_no_rest():
    assert mask("<abcdefghijkl> secret", ["abcdefgh", "efghijkl", "cde", "secret"]) == f"<{MASK}> {MASK}"


def test_a_pasted_line_end_and_single_lines_do_not_hide_a_secret():
    assert mask("tok-12345678!", ["tok-12345678\n"]) == f"{MASK}!"
    assert mask("  line two is longer", SECRETS) == f"  {MASK}"


def test_other_text_stays():
    text = "sk-live-0123 한글 line %41 c2stbGl2"
    assert mask(text, SECRETS) == text
