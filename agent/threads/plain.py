"""What was worded for the model, as a person should read it. The model keeps its codes, refs and advice."""

import re

FAULT = "A fault in Gofer stopped this. The server's log has the details."

_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_MAIL_ID = re.compile(r"(?:(?<=\d\. )|(?<=mail ))\[m[a-z2-7]{9}\] ")
_ANSWERS = {
    401: "wants a sign-in",
    403: "does not allow it",
    404: "has no such page (error 404)",
    408: "gave up waiting",
    410: "no longer has that page",
    413: "finds it too large",
    429: "asks to try later",
}
_REWORDED = {
    r"\(a challenge, HTTP \d+\)": "with a check for robots",
    r" \(HTTP \d+\)": "",
    r"; a goto there signs in": "; open its address to sign in",
    r"; a goto there asks the user|\. A goto there asks the user": "; open that address to go there",
    r"; use goto": "; open its address instead",
    r"^@\d+ is not on the page any more;.*": "That is not on the page any more.",
    r" To use a ref, write @\d+\.": "",
    r"; use the ref of one:|; give one as the target:": ":",
    r" Use refs for those\.": "",
    r"narrow it as NAME in NEARBY TEXT": "name words near it, as in “click Edit in Taxi”",
    r"; give (.*?) as the target": r"; name \1",
    r", which their title as the target reads": "",
    r"; a dialog step must accept or dismiss it first": "; say “accept” or “dismiss” first",
    r" and waits for a dialog step|, which a dialog step answers": "",
    r" (?:Do not try it again unless they ask|Read their message first|Tell the user, [^.]*)\.": "",
    r" For a sign-in or code that you lack, use ask\.": "",
    r"\bthe user has (?=not named|just|written|answered)": "you have ",
    r"\bThe user has not let": "You have not let",
    r"\bthe user(?= can | refused)": "you",
    r"\bThe user(?= can )": "You",
    r"\bthe user's(?= approval| message| own words)": "your",
    r"use their webmail": "use your webmail",
    r"It is damaged \(\w+: .*\)\.": "It is damaged.",
    r"^A fault in Gofer: .*": FAULT,
}
_OF_THE_TERMINAL = {
    r" \((?:GOFER_\w+|--[a-z-]+|HTTP \d+)\)": "",
    r"(?<= \()HTTP \d+: ": "it said: ",
    r"; set \w+_KEY(?=\.)|, or with `gofer [^`]+`(?: or GOFER_\w+)?": "",
    r"with `gofer setup`, or under Settings": "in the model's settings",
}


def plain(text: str) -> str:
    """A failure, or the reason on a receipt. What it quotes from a page is left as it is."""
    quotes: list[str] = []

    def set_aside(quote: re.Match[str]) -> str:
        quotes.append(re.sub(r'\\([][\\"])', r"\1", quote[0]))
        return f"\0{len(quotes) - 1}\0"

    text = re.sub(r'^(The page refused .*)"(HTTP \d+)"$', r"\1the site answered with \2", text)
    text = _QUOTED.sub(set_aside, text.replace("\0", ""))
    text = re.sub(r"answered with HTTP (\d+)(?:: it wants)?", _answer, text)
    text = re.sub(r"\[@\d+ [\w-]+ (\0\d+\0)\]", r"\1", text)
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text, flags=re.MULTILINE)
    return re.sub(r"\0(\d+)\0", lambda mark: quotes[int(mark[1])], text)


def _answer(found: re.Match[str]) -> str:
    status = int(found[1])
    usual = f"failed with error {status}" if status >= 500 else "turned it down"
    return "wants" if found[0].endswith("wants") else _ANSWERS.get(status, usual)


def for_the_phone(text: str) -> str:
    """Without the settings, flags and codes that help at a terminal. The app's `forPhone` does the same."""
    for pattern, words in _OF_THE_TERMINAL.items():
        text = re.sub(pattern, words, text)
    return text


def without_mail_ids(text: str) -> str:
    """With no model, an answer has them beside the mails' numbers, for scripts."""
    return _MAIL_ID.sub("", text)
