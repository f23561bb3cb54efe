"""The local models know English only, so text in another script is kept from them."""


def is_latin(text: str) -> bool:
    letters = [char for char in text[:2000] if char.isalpha()]
    return 2 * sum(char < "\u0250" for char in letters) > len(letters)
