import string

import pytest
import torch


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a random two-layer BERT that spells every word, 62 pieces at a time."""
    transformers = pytest.importorskip("transformers")
    letters = string.ascii_letters + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    pieces += [f"##{letter}" for letter in letters]
    folder = tmp_path_factory.mktemp("bert")
    vocab = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, do_lower_case=False).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
