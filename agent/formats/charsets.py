"""Bytes to text, whatever the label says and when there is none."""

import codecs
import re
import unicodedata
from contextlib import suppress

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF32_BE: "utf-32", codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16",
}  # fmt: skip
_LABELS = {
    "ks_c_5601-1987": "cp949", "ks_c_5601-1989": "cp949", "windows-949": "cp949", "windows-31j": "cp932",
    "windows-874": "cp874", "iso-8859-8-i": "iso8859-8", "unicode-1-1-utf-7": "utf-7", "mac": "mac-roman",
    "big5-hkscs": "big5hkscs", "cp-850": "cp850", "euc-cn": "gb18030",
}  # fmt: skip
# Senders name the standard and use the vendor's larger set.
_SUPERSETS = {
    "iso8859-1": "cp1252", "iso8859-9": "cp1254", "euc_kr": "cp949", "gb2312": "gb18030", "gbk": "gb18030",
    "shift_jis": "cp932", "big5": "cp950", "tis-620": "cp874", "iso2022_jp": "iso2022_jp_ext",
}  # fmt: skip
_NO_CHARSETS = {"ascii", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "charmap"}
# For each double-byte encoding, the codes of its everyday characters and punctuation.
_EVERYDAY = {
    "cp949": rb"[\xa1\xa3\xb0-\xc8][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98].",
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "euc_jp": rb"[\xa1\xa3-\xa5\xb0-\xcf].",
    "cp950": rb"[\xa1\xa4-\xc6].",
}
_ALPHABETS = [
    "àâæçéèêëîïôœùûü", "äöüßé", "áéíóúüñ", "áâãàçéêíóôõú", "àèéìòù", "åäöé", "æøåé", "áéíóúýþæðö",
    "ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíľňóôšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž", "çğıöşüİ", "äöõüšž",
]  # fmt: skip
_LATIN = ["cp1252", "cp1250", "cp1254", "mac-roman", "cp850"]
_SIGNS = "€£¥§°©®«»–—‘’“”„…•·×½ºª¿¡™\xa0"
_OTHERS = ["cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874", *_EVERYDAY, "cp1252"]
_SAMPLE = 50_000


def decode(data: bytes, label: str | None = None) -> str:
    return data.decode(encoding_of(data, label), "replace").encode(errors="replace").decode()


def encoding_of(data: bytes, label: str | None = None) -> str:
    if marked := next((name for mark, name in _MARKS.items() if data.startswith(mark)), None):
        return marked
    named = _codec(label or "")
    if wide := _utf16(data[:2000]):
        return wide
    # Without a zero byte, UTF-16 has no space or line end. So text that has one is mislabelled.
    if named and named.startswith(("utf-16", "utf-32")) and b"\0" not in data:
        named = None if re.search(rb"\s", data) and _fits(data, "utf-8") else named
    if data.isascii():
        return named or ("iso2022_jp_ext" if re.search(rb"\x1b\$[B@]", data) else "utf-8")
    # Other encodings are hardly ever valid UTF-8 by chance, but a few bytes of a double-byte one can be.
    if named in _EVERYDAY and len(data) < 12 and _fits(data, named):
        return named
    if _fits(data, "utf-8"):
        return "utf-8"
    for name in filter(None, (named, "utf-8")):
        text = data.decode(name, "replace")
        if text.count("\ufffd") * 4 < len(text) - len(text.encode("ascii", "ignore")):
            return name
    return _guess(data)


def is_text(data: bytes) -> bool:
    start = data[:4000]
    if start.startswith(tuple(_MARKS)) or _utf16(start):
        return True
    return len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", start.rstrip(b"\0"))) <= 1 + len(start) // 100


def _codec(label: str) -> str | None:
    label = label.strip(" \"'").lower().partition("*")[0].removeprefix("x-")
    with suppress(LookupError, ValueError):
        name = codecs.lookup(_LABELS.get(label, label)).name
        b"a".decode(name, "replace")  # Refuses codecs such as zlib.
        return None if name in _NO_CHARSETS else _SUPERSETS.get(name, name)
    return None


def _utf16(start: bytes) -> str | None:
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) * 6 > len(start) >= 4 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _fits(data: bytes, name: str) -> bool:
    """A last character that was cut in half does not count against longer data."""
    try:
        codecs.getincrementaldecoder(name)().decode(data, final=len(data) < 1000)
    except UnicodeError:
        return False
    return True


def _guess(data: bytes) -> str:
    """Statistical detectors need a paragraph; a file name, or a table with three accents, is decided here."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    runs = re.findall(rb"[\x80-\xff]+", sample)
    latin = max(_LATIN, key=lambda name: _latin_share(sample, name))
    lone = sum(len(run) <= 2 for run in runs) >= 0.9 * len(runs)
    double = max(_EVERYDAY, key=lambda name: _everyday_share(sample, name))
    if _everyday_share(sample, double) >= 0.85 and not (lone and _latin_share(sample, latin) == 1):
        return double
    if lone or _latin_share(sample, latin) == 1:
        return latin
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_OTHERS).best()
    return best.encoding if best else "cp1252"


def _everyday_share(sample: bytes, name: str) -> float:
    if not _fits(sample, name):
        return 0
    text = codecs.getincrementaldecoder(name)().decode(sample)
    codes = [char.encode(name, "replace") for char in text if not char.isascii()]
    return sum(bool(re.fullmatch(_EVERYDAY[name], code, re.DOTALL)) for code in codes) / max(len(codes), 1)


def _latin_share(sample: bytes, name: str) -> float:
    """How much of it reads as words that could each belong to some language."""
    words = re.findall(r"(?<![A-Za-z])[A-Za-z]*[^\x00-\x7f][^\x00-@\[-`{-\x7f]*", sample.decode(name, "replace"))
    return sum(map(_is_word, words)) / max(len(words), 1)


def _is_word(word: str) -> bool:
    letters = re.sub(r"(?<=\w)[’–—\xa0](?=\w)", " ", word).strip(_SIGNS)
    accented = {char if char == "İ" else char.lower() for char in letters if not char.isascii()}
    cased = all(part.isupper() or part[1:] == part[1:].lower() for part in letters.replace("ß", "").split())
    return cased and any(accented <= set(alphabet) for alphabet in _ALPHABETS)


def clean(text: str) -> str:
    """One kind of line end, no trailing spaces, no runs of empty lines, and no characters that show nothing."""
    text = re.sub(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]", "\n", unicodedata.normalize("NFC", text)).replace("\xa0", " ")
    unseen = "[\x00-\x08\x0e-\x1f\x7f\xad\u034f\u200b\u202a-\u202e\u2060-\u2069\ufeff\ufffe\U000e0000-\U000e007f]"
    text = re.sub(rf"\x1b\[[\d;]*m|{unseen}|(?<!\S)[\u200c\u200d]+", "", text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip("\n")
