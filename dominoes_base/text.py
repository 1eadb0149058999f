"""What people may write in names and reasons."""

import re
import unicodedata

# Invisible, but part of spelling: joiners (emoji, Persian), direction marks, and the tags in some flags.
SPELLING_MARKS = re.compile("[\u200c-\u200f\u061c\U000e0020-\U000e007f]")
# Controls, other formatting, halves of characters and line breaks. An emoji newer than Python is fine.
_UNSHOWABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def is_showable(text: str) -> bool:
    return _UNSHOWABLE.isdisjoint(map(unicodedata.category, SPELLING_MARKS.sub("", text)))
