from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from trialsift.indexer.generations.mapping import IndexSettings, trial_fields
from trialsift.model.tags.checks import has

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


def test_a_check_gives_the_same_answer_in_the_engine(engine, alias):
    every_set = {"".join(tags): set(tags) for size in range(5) for tags in combinations("abcd", size)}
    fields = {"tags": trial_fields(IndexSettings())["tags"]}
    engine.request("PUT", f"/{alias}", {"mappings": {"properties": fields}})
    for name in every_set:
        engine.request("PUT", f"/{alias}/_doc/set-{name}", {"tags": " ".join(name)})
    engine.request("POST", f"/{alias}/_refresh")

    @given(checks)
    def agrees(pair):
        check, _ = pair
        reply = engine.request("POST", f"/{alias}/_search", {"query": check.clause(), "size": 20})
        passing = {f"set-{name}" for name, tags in every_set.items() if check.passes(tags)}
        assert {hit["_id"] for hit in reply["hits"]["hits"]} == passing

    agrees()
