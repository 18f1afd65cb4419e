import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.tallies.search import Search

anywhere = st.lists(st.floats(-1e100, 1e100), min_size=1, max_size=600)
probabilities = st.lists(st.floats(-0.0, 1), min_size=1, max_size=600)


@settings(max_examples=200)
@given(anywhere | probabilities)
def test_it_finds_the_bin_that_a_binary_search_finds(values):
    scores = np.array(values)
    edges = np.unique(np.append(scores[::2], scores.min()) + 0.0)
    assert Search.of(edges).bins(scores).tolist() == (edges.searchsorted(scores, side="right") - 1).tolist()
