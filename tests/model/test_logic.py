from hypothesis import given
from hypothesis import strategies as st

from trialsift.model.logic import has

tag_sets = st.frozensets(st.sampled_from("abcd"), max_size=2)


def joined(parts):
    """A check, and the same condition in plain Python."""
    (left, holds_left), operator, (right, holds_right) = parts
    return {
        "|": (left | right, lambda tags: holds_left(tags) or holds_right(tags)),
        "&": (left & right, lambda tags: holds_left(tags) and holds_right(tags)),
        "-": (left - right, lambda tags: holds_left(tags) and not holds_right(tags)),
    }[operator]


checks = st.recursive(
    tag_sets.map(lambda wanted: (has(wanted), lambda tags: bool(wanted & tags))),
    lambda inner: st.tuples(inner, st.sampled_from("|&-"), inner).map(joined),
    max_leaves=8,
)


@given(checks, tag_sets)
def test_a_check_means_what_its_operators_say(pair, tags):
    check, holds = pair
    assert check.passes(tags) == holds(tags)


def test_choices_with_one_exception_share_it():
    assert ((has("a") - has("x")) | (has("b") - has("x"))).clause() == (has("ab") - has("x")).clause()
