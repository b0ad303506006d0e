"""Judged nDCG@10 and R@100 of the three arms, the peers and each ablation, on the loaded index.

python benchmarks/ranking.py [--weights FILE] [--only NAME] [COLLECTION ...]

The shipped weights were fitted to the TREC topics. For a fair figure, pass the held-out weights that
`trialsift train` writes: `{collection: {topic: {feature: weight}}}`, each fitted without its topic.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import click
import msgspec
from common import SHARED, open_searcher, print_table
from msgspec.structs import replace
from peers import Clause, TfIdf, TrecRecipe, bm25

from trialsift.expander.expansion.arms import ARMS, Arm
from trialsift.expander.experiments.measures import DEPTH
from trialsift.expander.experiments.metrics import HEADLINE_METRICS, answerable, mean_scores
from trialsift.expander.experiments.runs import indexed_among, ranking
from trialsift.expander.experiments.topics import read_pm_topics, read_qrels, read_topics
from trialsift.expander.filters.structured import Filters
from trialsift.expander.request import MAX_DEPTH
from trialsift.expander.search import Searcher
from trialsift.indexer.generations.stored import read_stored
from trialsift.model.errors import InputError
from trialsift.model.trial import Trial

TREC_COLLECTIONS = ("pm2017", "pm2018", "ct2021", "ct2023")
COLLECTIONS = (*TREC_COLLECTIONS, "sigir2014")
# `synonyms` is itself the ablation of recommended terms, and `raw` that of concepts.
ABLATIONS = (
    Arm("expanded without related concepts", related=False),
    Arm("expanded without targeted drugs", drugs=False),
    Arm("concepts alone", related=False, drugs=False, recommended=False),
)

TopicWeights = dict[str, dict[str, float]]


@cache
def fitted_tf_idf(searcher: Searcher) -> TfIdf:
    index = searcher.generation().index
    total = searcher.engine.request("GET", f"/{index}/_count")["count"]
    return TfIdf(
        msgspec.json.decode(one.data, type=Trial) for one in read_stored(searcher.engine, index, total)
    )


class Collection:
    def __init__(self, folder: Path, searcher: Searcher, weights: TopicWeights) -> None:
        self.searcher = searcher
        self.weights = weights
        self.topics = read_topics(folder / "topics.xml")
        self.pm_topics = read_pm_topics(folder / "topics.xml")
        qrels = read_qrels(folder / "qrels.txt")
        judged = (trial for grades in qrels.values() for trial in grades)
        self.qrels = answerable(qrels, indexed_among(searcher, judged))

    def systems(self, recipe: TrecRecipe) -> dict[str, Callable[[str], list[str]]]:
        systems = {
            "BM25": lambda topic: self.by_peer(*bm25(self.topics[topic])),
            "TF-IDF": lambda topic: fitted_tf_idf(self.searcher).ranking(self.topics[topic], DEPTH),
        }
        if self.pm_topics:
            systems["TREC recipe"] = lambda topic: self.by_peer(recipe.query(self.pm_topics[topic]))
        return systems | {arm.name: partial(self.by_arm, arm) for arm in (*ARMS.values(), *ABLATIONS)}

    def by_peer(self, *parts: Clause) -> list[str]:
        """The trials with the highest sum of scores over the parts."""
        path, scores = f"/{self.searcher.generation().index}/_search", Counter[str]()
        options = {"size": MAX_DEPTH if parts[1:] else DEPTH, "stored_fields": "_none_"}
        for part in parts:
            reply = self.searcher.engine.request(
                "POST", path, {"query": part, "sort": ["_score", "nct_id"], **options}
            )
            scores.update({hit["sort"][1]: hit["sort"][0] for hit in reply["hits"]["hits"]})
        return [trial for trial, _ in scores.most_common(DEPTH)]

    def by_arm(self, arm: Arm, topic: str) -> list[str]:
        if self.weights:
            if topic not in self.weights:
                raise click.ClickException(f"The held-out weights lack topic {topic}; train them again.")
            arm = replace(arm, weights=self.weights[topic])
        try:
            return ranking(self.searcher, self.topics[topic], arm, Filters.any_status())
        except InputError as error:
            click.echo(f"Topic {topic} scores 0, as {arm.name} refuses it: {error}", err=True)
            return []

    def scores(self, system: Callable[[str], list[str]]) -> str:
        means = mean_scores({topic: system(topic) for topic in self.qrels}, self.qrels)
        return " / ".join(f"{mean:.3f}" for mean in means.values())


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(COLLECTIONS))
@click.option("--weights", type=click.Path(exists=True, path_type=Path), help="Held-out weights.")
@click.option("--only", multiple=True, help="Run just this row, such as BM25 or expanded.")
@click.option("--genes-only", is_flag=True, help="Type only the gene of each PM topic.")
def main(names: tuple[str, ...], weights: Path | None, only: tuple[str, ...], genes_only: bool) -> None:
    names = names or COLLECTIONS
    held_out = msgspec.json.decode(weights.read_bytes(), type=dict[str, TopicWeights]) if weights else {}
    searcher = open_searcher()
    recipe = TrecRecipe(SHARED / "vocabulary")
    rows: dict[str, dict[str, object]] = {"topics": {}, "weights": {}}
    for name in names:
        collection = Collection(SHARED / "judged" / name, searcher, held_out.get(name, {}))
        if genes_only:
            collection.topics |= {topic: fields.gene for topic, fields in collection.pm_topics.items()}
        rows["topics"][name] = len(collection.qrels)
        rows["weights"][name] = "held out" if collection.weights else "shipped"
        for label, system in collection.systems(recipe).items():
            if label in only or not only:
                rows.setdefault(label, {})[name] = collection.scores(system)
    print_table(
        [" / ".join(HEADLINE_METRICS), *names],
        ([label, *(cells.get(name, "") for name in names)] for label, cells in rows.items()),
    )


if __name__ == "__main__":
    main()
