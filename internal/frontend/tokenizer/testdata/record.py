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
