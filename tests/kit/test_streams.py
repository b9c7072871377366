import numpy as np
import pytest
from scipy import stats

from sim import kit
from sim.kit.compiled.streams import GAMMA, key_of, move_to, next_word, open_stream


def stream(name="test"):
    rng = kit.blank(kit.Rng)
    open_stream(rng, key_of(1), key_of(name))
    return rng


@kit.kernel
def normals(rng: kit.Rng, out) -> None:
    for place in range(len(out)):
        out[place] = kit.normal(rng)


def test_the_generator_gives_splitmix64_reference_output():
    rng = kit.blank(kit.Rng)
    move_to(rng, np.uint64(1234567) + GAMMA)
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    assert [int(next_word(rng)) for _ in expected] == expected


def test_normal_draws_follow_the_normal_law_into_the_tails():
    draws = np.zeros(4_000_000)
    normals(stream(), draws)
    edges = np.array([-np.inf, *np.arange(-4, 4.1, 0.125), np.inf])
    assert stats.chisquare(np.histogram(draws, edges)[0], np.diff(stats.norm.cdf(edges)) * len(draws)).pvalue > 0.001


def test_every_order_of_a_shuffle_is_as_likely():
    rng, orders = stream(), []
    for _ in range(4800):
        items = np.arange(5)
        kit.shuffle(rng, items, 4)
        orders.append(tuple(items))
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("drawn_before", [0, 17])
def test_a_place_in_a_stream_does_not_depend_on_earlier_draws(drawn_before):
    fresh, used = stream(), stream()
    for _ in range(drawn_before):
        kit.uniform(used)
    kit.seek(fresh, 3)
    kit.seek(used, 3)
    first = kit.uniform(fresh)
    assert kit.uniform(used) == first
    kit.seek(used, 4)
    assert kit.uniform(used) != first
