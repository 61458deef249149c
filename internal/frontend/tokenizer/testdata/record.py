"""Writes recorded.jsonl: what tokenizers 0.22.2 gives for the texts, with each variant of the three tiny tokenizers.
It trains one of those if its file is missing. Run it in this folder."""
import base64
import itertools
import json
import struct
import unicodedata
from pathlib import Path

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

CORPUS = """The old lighthouse keeper walks along the shore every morning, counting the boats that have come in.
She doesn't mind the rain; it's the wind that worries her, and they'll say the same in the village.
In 1987 a storm took 300 roofs, and in 2004 another took 1000 more. Nobody was hurt!
Anna Berg wrote to Paris and to Lisbon: "send nails, timber and a new lamp" (twice).
The café on the corner serves crème brûlée, and the baker from Zürich sells größer loaves.
A quick brown fox jumps over the lazy dog, while the cat sleeps in the sun.
東京 は 雨 です。 한국 바다. Море и небо. σοφία""".splitlines()


def charsmap(rules):
    """SentencePiece's form of some replacements: a double array, and the texts."""
    units, texts, bases = {0: 0}, bytearray(), set()

    def place(at, keys):
        labels = sorted({key[0] if key else 0 for key in keys})
        base = next(b for b in itertools.count(1) if b not in bases and all(b ^ label not in units for label in labels))
        bases.add(base)
        units[at] |= (at ^ base) << 10 | (0 in labels) << 8
        units.update({base ^ label: label for label in labels})
        for label in labels:
            if label == 0:
                units[base] = 1 << 31 | len(texts)
                texts.extend(keys[b""].encode() + b"\0")
            else:
                place(base ^ label, {key[1:]: text for key, text in keys.items() if key[:1] == bytes([label])})
    place(0, {key.encode(): text for key, text in rules.items()})
    array = [units.get(i, 1 << 31) for i in range((max(units) | 255) + 1)]
    return struct.pack(f"<I{len(array)}I", 4 * len(array), *array) + texts


RULES = {c: unicodedata.normalize("NFKC", c) for c in "ﬁ½²ＡＢ\u00a0\u0958ª"} | {
    "\n": " ", "\r": " ", "\t": " ", "\x01": "", "©": "(c)", "e\u0301": "é", "u\u0308": "ü", "u\u0308\u0301": "ǘ", "\u1161": "a"}


def train(name, model, trainer, normalizer, pre_tokenizer, post_processor):
    if not Path(name).exists():
        t = Tokenizer(model)
        t.normalizer, t.pre_tokenizer, t.post_processor = normalizer, pre_tokenizer, post_processor
        t.train_from_iterator(CORPUS * 2, trainer)
        Path(name).write_text(t.to_str() + "\n")


train("wordpiece.json", models.WordPiece(),
      trainers.WordPieceTrainer(vocab_size=250, special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], show_progress=False),
      normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer(),
      processors.TemplateProcessing("[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 2), ("[SEP]", 3)]))
train("bpe.json", models.BPE(),
      trainers.BpeTrainer(vocab_size=400, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False),
      None, pre_tokenizers.ByteLevel(add_prefix_space=False), processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False))
train("unigram.json", models.Unigram(),
      trainers.UnigramTrainer(vocab_size=200, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], unk_token="<unk>", show_progress=False),
      normalizers.Sequence([normalizers.Precompiled(charsmap(RULES)), normalizers.Replace(Regex(" {2,}"), " ")]), pre_tokenizers.Metaspace(),
      processors.TemplateProcessing("<s> $A </s>", "<s> $A </s> </s> $B </s>", [("<s>", 0), ("</s>", 2)]))


def part(type_, **keys):
    return dict(type=type_, **keys)


def normalized(*parts):
    return dict(normalizer=part("Sequence", normalizers=[part(p) if isinstance(p, str) else p for p in parts]))


def split(*parts):
    return dict(pre_tokenizer=part("Sequence", pretokenizers=[part(p) if isinstance(p, str) else p for p in parts]))


def bytewise(*parts):
    return split(*parts, part("ByteLevel", add_prefix_space=False, trim_offsets=True, use_regex=False))


def by(regex, behavior="Isolated", invert=False):
    return part("Split", pattern=dict(Regex=regex), behavior=behavior, invert=invert)


def replace(regex, content):
    return part("Replace", pattern=dict(Regex=regex), content=content)


def added(**tokens):
    flags = "single_word lstrip rstrip normalized special".split()
    return dict(added_tokens=[dict(id=0, content=content, **{f: f in has.split() for f in flags}) for content, has in tokens.items()])


def bert(clean, chinese, accents, lower):
    return dict(normalizer=part("BertNormalizer", clean_text=clean, handle_chinese_chars=chinese, strip_accents=accents, lowercase=lower))


def metaspace(scheme, cut=True):
    return part("Metaspace", replacement="▁", prepend_scheme=scheme, split=cut)


def letters(tokens, merges, **keys):
    vocab = {token: i for i, token in enumerate(["<s>", "<pad>", "</s>", "<unk>"] + tokens.split())}
    return dict(model=dict(vocab=vocab, merges=merges, **keys), post_processor=None) | split("WhitespaceSplit")


BYTES = [f"<0x{b:02X}>" for b in "é東 \n".encode()]
LLAMA = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
CASED = r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'ll)?|\p{Lu}+|\d+?|\W"

# Each names a file, and the keys that replace its own. Those of "model" replace the model's.
VARIANTS = {
    "wordpiece": ("wordpiece", {}),
    "cased": ("wordpiece", bert(True, True, None, False) | dict(post_processor=part("BertProcessing", cls=["[CLS]", 2], sep=["[SEP]", 3]))),
    "accents kept": ("wordpiece", bert(False, False, False, True) | split("Whitespace")),
    "short words": ("wordpiece", dict(model=dict(max_input_chars_per_word=4, continuing_subword_prefix=""), normalizer=None, post_processor=None)),
    "normalised added": ("wordpiece", added(**{"New York": "normalized", "CAT": "normalized single_word", "cat": "normalized", "[MASK]": "special lstrip"})),
    "bpe": ("bpe", {}),
    "prefix space": ("bpe", split(part("ByteLevel", add_prefix_space=True, trim_offsets=True)) | dict(post_processor=part("Sequence", processors=[
        part("ByteLevel", add_prefix_space=True, trim_offsets=False), json.loads(Path("wordpiece.json").read_text())["post_processor"]]))),
    "added": ("bpe", added(**{"<s>": "special", "<mask>": "lstrip", "</s>": "rstrip", "cat": "single_word", "ca": "", "<mask><s>": "lstrip rstrip"})),
    "added spaces": ("bpe", added(**{"  ": "normalized", "   ": "normalized", "<mask>": "lstrip special"})),
    "NFC": ("bpe", normalized("NFC")),
    "NFD": ("bpe", normalized("NFD")),
    "NFKC": ("bpe", normalized("Nmt", "NFKC", "Lowercase")),
    "NFKD": ("bpe", normalized("NFKD", "StripAccents")),
    "strip": ("bpe", normalized(part("Strip", strip_left=True, strip_right=True), part("Prepend", prepend="a▁"))),
    "strip right": ("bpe", normalized(part("Strip", strip_left=False, strip_right=True), "ByteLevel") | split("WhitespaceSplit")),
    "replace": ("bpe", normalized(part("Replace", pattern=dict(String="."), content=""), replace(r" +$|t\z|a(?=t)", "the"), replace(r"[\w-]{9}", "_"))),
    "llama": ("bpe", bytewise(by(LLAMA)) | dict(model=dict(ignore_merges=True))),
    "split by case": ("bpe", bytewise(by(CASED))),
    "nested class": ("bpe", bytewise(by(r" ?[^(\s|[.,!?…。])]+"))),
    **{f"{behavior}{' inverted' * invert}": ("bpe", bytewise(by(r"\s|\p{P}", behavior, invert)))
       for behavior in ["Removed", "Contiguous", "MergedWithPrevious", "MergedWithNext"] for invert in (False, True)},
    "digits": ("bpe", bytewise(part("Digits", individual_digits=True), part("CharDelimiterSplit", delimiter="o"))),
    "punctuation": ("bpe", split(part("Punctuation", behavior="Contiguous"), part("ByteLevel", add_prefix_space=False, trim_offsets=True), part("Digits", individual_digits=False))),
    "affixes": ("bpe", letters("a t c a</w> ##a ##t ##t</w> ##a</w> ca cat</w> ##at</w> ##aa", ["##a ##a", "c ##a", "##a ##t</w>", "ca ##t</w>"],
                               unk_token="<unk>", continuing_subword_prefix="##", end_of_word_suffix="</w>")),
    "bpe fallback": ("bpe", letters("a t c aa at " + " ".join(f"<0x{b:02X}>" for b in range(256)), [["a", "a"], ["a", "t"]], byte_fallback=True)),
    "fused": ("bpe", letters("a t c aa at cat", [["a", "a"], ["a", "t"]], unk_token="<unk>", fuse_unk=True)),
    "merges ignored": ("bpe", letters("a t c at cat", [["a", "t"]], unk_token="<unk>", ignore_merges=True)),
    "unigram": ("unigram", {}),
    "first": ("unigram", split("WhitespaceSplit", metaspace("first"))),
    "one word": ("unigram", split(metaspace("never", False)) | dict(added_tokens=[])),
    "unigram fallback": ("unigram", dict(model=dict(byte_fallback=True, vocab=[[t, -1.5] for t in ["<s>", "<pad>", "</s>", "<unk>", "▁", "a", "t", "aa", "cat"] + BYTES]))),
    # tokenizers reads these two scores, which are neighbours, as one number.
    "last bit": ("unigram", dict(model=dict(vocab=[["<s>", 0], ["<pad>", 0], ["</s>", 0], ["<unk>", 0], ["▁", 0], ["c", 0], ["at", -9.134364244112401], ["ca", -9.1343642441124], ["t", 0]]))),
}

TEXTS = [
    "", " ", "cat",
    "  The keeper DOESN'T mind;\tthey'll count 1000000 boats... (New York's 3½ cats)!\r\n\n  at  ",
    "İß ΣΟΦΊΑ cafe\u0301 u\u0308\u0301 ﬁＡ² 東京é 한\u1100\u1161\u11ab\u0301 \u0958\u0301 \u0915\u094d\u0958\u0301 ©\u200d© \u0600ª\u0301\u00a0",
    "\x01a\x00\ufffd\u00ad é\u0323 \U0001f1e9\U0001f1ea \U0001e944\u1df6\u2e43\ua7cb\U0001fae9▁aaaaa",
    "<s>a [MASK]cat  <mask><s> cat_ </s>  [cls]<unk> scatter <mask>",
]


def record(base, changes):
    file = json.loads(Path(base + ".json").read_text())
    t = Tokenizer.from_str(json.dumps(file | changes | dict(model=file["model"] | changes.get("model", {}))))
    ids, spans = [], []
    for text in TEXTS:
        e, at = t.encode(text, add_special_tokens=False), [0, *itertools.accumulate(len(c.encode()) for c in text)]
        words = [None] + e.word_ids
        ids.append(e.ids)
        marked = (f"{'+' * (words[i] == words[i + 1])}{at[a]}:{at[b]}" for i, (a, b) in enumerate(e.offsets))
        spans.append(None if text.startswith("\x01") else " ".join(marked))  # its offsets for that text are off
    t.enable_truncation(13)
    cut = [t.encode(TEXTS[3]), t.encode(TEXTS[3], TEXTS[2]), t.encode(TEXTS[3], TEXTS[6]), t.encode(TEXTS[6], TEXTS[3]), t.encode(TEXTS[1], TEXTS[2])]
    return dict(ids=ids, spans=spans, cut=[[e.ids, e.type_ids] for e in cut])


if __name__ == "__main__":
    lines = [TEXTS] + [dict(name=name, base=base, changes=changes, **record(base, changes)) for name, (base, changes) in VARIANTS.items()]
    Path("recorded.jsonl").write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
