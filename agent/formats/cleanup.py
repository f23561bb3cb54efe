"""Tidies text before it is shown or indexed."""

import re
import unicodedata


def clean(text: str) -> str:
    """One kind of line end, no trailing spaces, no runs of empty lines, and no characters that show nothing."""
    text = re.sub(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]", "\n", unicodedata.normalize("NFC", text)).replace("\xa0", " ")
    unseen = "[\x00-\x08\x0e-\x1f\x7f\xad\u034f\u200b\u202a-\u202e\u2060-\u2069\ufeff\ufffe\U000e0000-\U000e007f]"
    text = re.sub(rf"\x1b\[[\d;]*m|{unseen}|(?<!\S)[\u200c\u200d]+", "", text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip("\n")


def struck_out(text: str) -> str:
    """Marked as in a page's snapshot, line by line."""
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text.replace("~~", ""))


def joined_strikes(text: str) -> str:
    return re.sub(r"(?<=[^\s~])~~( *)~~(?=[^\s~])", r"\1", text)
