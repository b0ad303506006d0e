from peers import TfIdf

from trialsift.model.trial import Trial


def test_tf_idf_ranks_by_shared_words_and_leaves_out_the_rest():
    titles = ["asthma", "asthma inhaler", "asthma inhaler", "inhaler", *(f"filler{n}" for n in range(20))]
    peer = TfIdf(Trial(str(number), title) for number, title in enumerate(titles))
    assert peer.ranking("a child with asthma", 10) == ["0", "1", "2"]
    assert peer.ranking("asthma inhaler", 2) == ["1", "2"]
