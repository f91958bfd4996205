"""Sudachi's dictionary, with any names that the user adds to it."""

import csv
import functools
import io
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import sudachidict_core
from sudachipy import Config, Dictionary, sudachipy

from kugiri.errors import OptionError

_PLUGINS = "com.worksap.nlp.sudachi."
_PROPER_NOUN = 4786  # the connection id that Sudachi's manual gives for one
_NAME_COST = 2_000  # well below that of the system dictionary's nouns, so the name wins wherever it is written whole


@functools.lru_cache(maxsize=4)
def open_dictionary(names: frozenset[str] = frozenset()) -> Dictionary:
    if not names:
        return _open()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        system, user = Path(sudachidict_core.__file__).parent / "resources/system.dic", Path(folder, "names.dic")
        try:
            sudachipy.build_user_dic(system=system, lex=[_lexicon(names)], output=user)
        except Exception as error:  # Sudachi raises its own errors as plain ones
            raise OptionError(f"Sudachi cannot take the names: {error}") from None
        return _open(str(user))


def _open(*user_dictionaries: str) -> Dictionary:
    # The plugins left out join numerals, skip readings in brackets and fold long vowels, for a fifth of the time.
    noun = ["名詞", "普通名詞", "一般", "*", "*", "*"]
    return Dictionary(
        config=Config(
            user=list(user_dictionaries),
            inputTextPlugin=[{"class": _PLUGINS + "DefaultInputTextPlugin"}],
            pathRewritePlugin=[{"class": _PLUGINS + "JoinKatakanaOovPlugin", "oovPOS": noun, "minLength": 3}],
        )
    )


def folded(text: str) -> str:
    """As Sudachi looks it up: in lower case and the usual widths."""
    return str(open_dictionary().text_normalizer().normalize(text))


def _lexicon(names: Collection[str]) -> bytes:
    rows = csv.writer(lines := io.StringIO())
    for key, name in {folded(name): name for name in sorted(names)}.items():
        part_of_speech = "名詞", "固有名詞", "一般", "*", "*", "*"
        rows.writerow([key, _PROPER_NOUN, _PROPER_NOUN, _NAME_COST, name, *part_of_speech, "*", "", "*", "A", *"***"])
    return lines.getvalue().encode()


def dictionary_version() -> str:
    """From the name of its install folder: importing importlib.metadata would slow every start."""
    installs = Path(sudachidict_core.__file__).parent.parent.glob("[sS]udachi[dD]ict_core-*.dist-info")
    return next((install.stem.rpartition("-")[2] for install in installs), "unknown")
