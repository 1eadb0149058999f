"""What a bot is trained with.

`Encoding` needs only the standard library, so that a trained bot can use it wherever it plays. The other
names need the extra `learn`, and are imported when they are first asked for.
"""

from ._encoding import ENCODING_VERSION, Encoding

__all__ = ["ENCODING_VERSION", "Encoding"]
