"""Prints ../unicode.txt. Needs tokenizers 0.22.2, and regex 2024.11.6 for the grapheme classes of Unicode 16."""
import regex
import tokenizers
from tokenizers import Regex, normalizers as n, pre_tokenizers as p

ALL = [chr(c) for c in range(0x110000) if not 0xD800 <= c < 0xE000]


def show(name, chars):
    runs = []
    for c in sorted(map(ord, chars)):
        if runs and runs[-1][1] == c - 1:
            runs[-1][1] = c
        else:
            runs.append([c, c])
    print(name, *(f"{a:X}" if a == b else f"{a:X}-{b:X}" for a, b in runs))


def removed(normalizer):
    return set(ALL) - set(normalizer.normalize_str("".join(ALL)))


def kept(pre_tokenizer):
    return set("".join(piece for piece, _ in pre_tokenizer.pre_tokenize_str("".join(ALL))))


def alone(pre_tokenizer):
    return [c for c in ALL if len(pre_tokenizer.pre_tokenize_str(f"a{c}a")) == 3]


print(f"# The classes of characters that tokenizers {tokenizers.__version__} goes by, as testdata/record_unicode.py finds them.")
print("# Its libraries follow several versions of the Unicode Character Database (Unicode, Inc.; Unicode License v3).")
spaces = set(ALL) - kept(p.WhitespaceSplit())
show("space", spaces)
show("control", [c for c in ALL if not n.BertNormalizer(True, False, False, False).normalize_str(c)])
show("chinese", [c for c in ALL if n.BertNormalizer(False, True, False, False).normalize_str(c) != c])
decomposed = set(n.NFD().normalize_str("".join(ALL)))
show("accent", decomposed & removed(n.BertNormalizer(False, False, True, False)))
show("mark", removed(n.StripAccents()))
show("punctuation", set(ALL) - kept(p.Punctuation("removed")))
show("numeric", alone(p.Digits(True)))
show("word", set(ALL) - spaces - set(alone(p.Whitespace())))
print("lowercase", *(f"{ord(c):X}:" + ":".join(f"{ord(l):X}" for l in lower) for c in ALL if (lower := n.Lowercase().normalize_str(c)) != c))
for name in [r"\w", r"[\w]"] + [rf"\p{{{c}}}" for c in "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Co".split()]:
    show(name, removed(n.Replace(Regex(name), "")))
for name in [f"GCB={c}" for c in "Control CR LF Extend ZWJ SpacingMark Prepend RI L V T LV LVT".split()] + ["Extended_Pictographic", "InCB=Consonant", "InCB=Linker", "InCB=Extend"]:
    show(name, regex.findall(rf"\p{{{name}}}", "".join(ALL)))
