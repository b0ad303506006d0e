import pytest

from trialsift.expander.expansion.arms import Arm
from trialsift.expander.experiments.variants import Variant, choose, read_variants
from trialsift.model.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read_text(toml):
        (tmp_path / "variants.toml").write_text(toml, encoding="utf-8")
        return read_variants(tmp_path / "variants.toml")

    return read_text


def test_a_variant_inherits_from_its_base(read):
    variants = read(
        '\ufeff[a]\nbase = "synonyms"\nindex = "next"\nweights = {"marker.drug" = 2, "marker.family" = 1}\n'
        '[b]\nbase = "a"\ndrugs = false\nrecommender = "paper"\n[b.weights]\nmarker.drug = 0\n'
    )
    weights = {"marker.drug": 0, "marker.family": 1}
    arm = Arm("b", drugs=False, recommended=False, weights=weights, recommender="paper")
    assert variants["b"] == Variant(arm, "next")


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("[a", "not valid TOML"),
        ("drugs = false", "Expected `object`"),
        ("[a]\ndrug = false", "unknown field `drug`"),
        ("[a]\ndrugs = 'no'", "Expected `bool`"),
        ("[a]\nbase = 'b'", "no arm 'b'"),
        ("[a]\nbase = 'raw'\ndrugs = true", "synonyms = true"),
        ("[a]\nindex = '../_all'", "cannot be a name"),
        ("[raw]", "built-in"),
        ("['a,b']", "cannot be a name"),
        ("[a.weights]\n'marker.drugs' = 1", "try marker.drug,"),
        ("[a.weights]\n'marker.drug' = nan", "give 0 to"),
        ("[a.weights]\n'marker.drug' = -1", "give 0 to"),
        ("[a]\nweights = 3", "Expected `object`"),
    ],
)
def test_a_faulty_variant_is_refused_with_the_cause(read, toml, cause):
    with pytest.raises(InputError, match=cause):
        read(toml)


def test_an_arm_can_meet_itself():
    assert [variant.arm.name for variant in choose(["raw", " raw"], {})] == ["raw", "raw #2"]
