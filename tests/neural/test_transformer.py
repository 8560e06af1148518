from dataclasses import replace

import pytest

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

import numpy as np  # noqa: E402

from smt_postedit.neural.batches import Examples  # noqa: E402
from smt_postedit.neural.codec import END, MASK, PAD  # noqa: E402
from smt_postedit.neural.layers import Encoding  # noqa: E402
from smt_postedit.neural.model import CachedDecoder, Transformer  # noqa: E402
from smt_postedit.neural.rewriter import Rewriter  # noqa: E402
from smt_postedit.neural.search import beam_search  # noqa: E402
from smt_postedit.neural.training import loss_gradient  # noqa: E402
from smt_postedit.neural.variants import VARIANTS  # noqa: E402

each_variant = pytest.mark.parametrize("variant", VARIANTS)
CPU = torch.device("cpu")


def untrained(tiny, variant):
    torch.manual_seed(0)
    return Transformer(12, replace(tiny, variant=variant, layers=2)).eval()


def random_rows(lengths, width):
    return torch.randint(4, 12, (len(lengths), width)) * (torch.arange(width) < torch.tensor(lengths)[:, None])


class Uncached:
    """Decodes the whole prefix at every step."""

    def __init__(self, model, encodings):
        self.model, self.encodings, self.prefix = model, encodings, torch.zeros(len(encodings[0].states), 0).long()

    def step(self, pieces):
        self.prefix = torch.cat((self.prefix, pieces[:, None]), 1)
        return self.model.predict(self.model.decode(self.encodings, self.prefix.roll(-1, 1))[:, -1])

    def keep(self, hypotheses, examples):
        self.prefix = self.prefix[hypotheses]
        self.encodings = [Encoding(*(part[hypotheses] for part in encoding)) for encoding in self.encodings]


class Tiring:
    """Makes an untrained model vary its pieces, and grow likelier to stop."""

    def __init__(self, decoder):
        self.decoder, self.keep, self.steps = decoder, decoder.keep, 0

    def step(self, pieces):
        self.steps += 1
        repeats = torch.arange(12) == pieces[:, None]
        return (self.decoder.step(pieces) - 9 * repeats + (self.steps - 4) * (torch.arange(12) == END)).log_softmax(-1)


@each_variant
def test_each_variant_overfits_a_tiny_set(examples, tiny, variant):
    trained = Rewriter.train(examples * 40, examples, replace(tiny, variant=variant, alpha=0.0, beta=0.0, epochs=5))
    heard, meant = map(list, zip(*examples, strict=True))
    assert trained.rewrite(heard, beam=1) == meant
    assert trained.record.accuracy == 1


@each_variant
@torch.no_grad()
def test_padding_order_and_packing_do_not_change_the_output(tiny, variant):
    model = untrained(tiny, variant)
    text, phonemes, target = random_rows([1, 5, 3, 2], 5), random_rows([9, 2, 4, 1], 9), random_rows([4] * 4, 4)
    together = model(text, phonemes, target)
    for row in range(4):
        alone = model(*(part[row][part[row] != PAD][None] for part in (text, phonemes, target)))
        torch.testing.assert_close(alone[0], together[row])
    torch.testing.assert_close(model(text.flip(0), phonemes.flip(0), target.flip(0)), together.flip(0))
    packed = model.predict(model.decode(model.encode(text, phonemes, True), target, True))
    torch.testing.assert_close(packed, together.log_softmax(-1))


def test_the_gradient_is_that_of_the_cross_entropy(tiny):
    model = untrained(tiny, "sequential")
    text, phonemes, target = random_rows([1, 5, 3], 5), random_rows([9, 2, 4], 9), random_rows([4, 1, 2], 4)
    predicted = model.predict(model.decode(model.encode(text, phonemes), target))
    (torch.nn.functional.nll_loss(predicted.mT, target, ignore_index=PAD, reduction="sum") / 3).backward()
    expected = torch.cat([parameter.grad.flatten() for parameter in model.parameters()])
    torch.testing.assert_close(loss_gradient(model, list(model.parameters()), text, phonemes, target), expected)


@each_variant
@pytest.mark.parametrize("beam", [1, 5])
@torch.no_grad()
def test_cached_and_uncached_search_agree(tiny, variant, beam):
    model = untrained(tiny, variant)
    encodings = model.encode(random_rows([1, 5, 3, 2] * 4, 5), random_rows([9, 2, 4, 1] * 4, 9))
    limits = torch.tensor([9, 3, 12, 6] * 4)
    cached, plain = (
        beam_search(Tiring(kind(model, encodings)), limits, beam, beam) for kind in (CachedDecoder, Uncached)
    )
    assert any(cached)
    assert [[h.pieces for h in row] for row in cached] == [[h.pieces for h in row] for row in plain]
    assert [h[1] for row in cached for h in row] == pytest.approx([h[1] for row in plain for h in row], abs=1e-4)


@each_variant
@torch.no_grad()
def test_only_the_text_variant_is_deaf_to_phonemes(tiny, variant):
    model = untrained(tiny, variant)
    first, second = model(torch.full((2, 3), MASK), random_rows([6, 6], 6), random_rows([3], 3).expand(2, -1))
    assert torch.allclose(first, second, atol=1e-5) == (variant == "text")


def test_with_the_text_masked_the_phonemes_decide(rewriter, examples):
    found = rewriter.search([heard for heard, _ in examples], masked=True)
    assert [rewrites[0].text for rewrites in found] == [meant for _, meant in examples]


def test_a_text_is_rewritten_alike_in_any_batch(rewriter, examples):
    texts = [heard for heard, _ in examples] + ["", "grid", "the santa ship of the red national cement"]
    assert rewriter.rewrite(texts[::-1])[::-1] == rewriter.rewrite(texts) == [rewriter.rewrite([t])[0] for t in texts]


def test_constrained_search_ranks_a_catalog_as_scoring_every_name_does(rewriter):
    names = ["santa", "santa rosa", "santa rosa grid", "ship ahoy", "shiva", "zürich 9", "red lantern"]
    mentions = ["santa rose a", "shiver", "nothing like it"]
    for mention, found in zip(mentions, rewriter.search(mentions, top=9, trie=rewriter.trie(names)), strict=True):
        scores = rewriter.log_probabilities([(mention, name) for name in names])
        assert [rewrite.text for rewrite in found] == [names[index] for index in np.argsort(-scores)]
        assert [rewrite.log_probability for rewrite in found] == pytest.approx(sorted(scores, reverse=True), abs=1e-3)


def test_alpha_masks_the_text_and_beta_swaps_in_the_right_name(rewriter, examples):
    data = Examples(examples * 250, rewriter.codec, CPU)

    def shares(alpha, beta):
        masked, clean = [], []
        for batch in data.batches(100, alpha, beta, np.random.default_rng(0)):
            text, _, target = data.tensors(batch)
            masked += ((text == MASK) | (text == PAD)).all(1).tolist()
            clean += (text == target.masked_fill(target == END, PAD)).all(1).tolist()
        assert len(masked) == 2000
        return np.mean(masked), np.mean(clean)

    assert shares(0.3, 0) == pytest.approx((0.3, 0), abs=0.04)
    assert shares(0, 0.7) == pytest.approx((0, 0.7), abs=0.04)
