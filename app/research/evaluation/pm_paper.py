"""The classifiers of Dutkiewicz and Jedrzejek's "Classification of Precision Medicine Documents"."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from trialsift.research.evaluation.labels import Label, balanced_sample, paper_folds
from trialsift.research.evaluation.pm_pairs import Pair

# The beginnings of words that show each of the first three aspects; the fourth is the topic's genes.
ASPECTS = {
    "human": "human patient participant subject volunteer adult child women men",
    "cancer": "cancer tumor tumour neoplas malignan carcinoma adenocarcinoma sarcoma melanoma leukemia",
    "care": "treat therap chemotherap prevent prophyla prognos surviv",
}

# Whether each expansion adds gene synonyms, and targeted drugs.
BOOLEAN_EXPANSIONS = {
    "no expansion": (False, False),
    "gene synonyms": (True, False),
    "targeted drugs": (False, True),
    "both": (True, True),
}
TOKEN_EXPANSIONS = {"no expansion": (False, False), "genes": (True, False), "genes and drugs": (True, True)}


def _gaussian_kernel(rows: Any, training_rows: Any) -> Any:
    """As wide as a trial's mean number of tokens. libsvm's own is far slower on sparse rows."""
    return rbf_kernel(rows, training_rows, gamma=training_rows.shape[0] / training_rows.nnz)


CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "k-NN": lambda: KNeighborsClassifier(metric="cosine"),
    # One trial can have both labels, and each attempt to split its pairs would try every token.
    "random forest": lambda: RandomForestClassifier(min_samples_split=10, random_state=0),
    "decision tree": lambda: DecisionTreeClassifier(random_state=0),
    "Gaussian naive Bayes": lambda: make_pipeline(FunctionTransformer(methodcaller("toarray")), GaussianNB()),
    "multinomial naive Bayes": MultinomialNB,
    "SVM": lambda: SVC(kernel=_gaussian_kernel, class_weight="balanced"),
}


def boolean_search(pair: Pair, synonyms: bool, drugs: bool) -> bool:
    text = "".join(pair.fields.values())
    groups = [[f" {start}" for start in starts.split()] for starts in ASPECTS.values()]
    groups.append([name for gene in pair.genes for name in gene.names(synonyms, drugs)])
    return all(any(term in text for term in group) for group in groups)


def field_tokens(pair: Pair, synonyms: bool = False, drugs: bool = False) -> set[str]:
    """Expansion gives a field the symbol of each of the topic's genes whose synonym or drug it names."""
    tokens = set()
    for field, text in pair.fields.items():
        symbols = [
            gene.symbol for gene in pair.genes if any(name in text for name in gene.names(synonyms, drugs))
        ]
        tokens |= {f"{field}:{word}" for word in " ".join([text, *symbols]).split()}
    return tokens


def boolean_table(pairs: dict[Label, Pair]) -> dict[str, list[float]]:
    """Accuracy, precision and recall for each expansion, on the paper's balanced sample."""
    sample = balanced_sample(list(pairs))
    measures = (
        metrics.accuracy_score,
        partial(metrics.precision_score, zero_division=0),
        metrics.recall_score,
    )
    table = {}
    for name, expansion in BOOLEAN_EXPANSIONS.items():
        found = [boolean_search(pairs[label], *expansion) for label in sample]
        table[name] = [measure(_answers(sample), found) for measure in measures]
    return table


def classifier_table(pairs: dict[Label, Pair]) -> dict[str, list[float]]:
    """Each classifier's accuracy under each expansion, cross-validated on the paper's balanced sample."""
    sample = balanced_sample(list(pairs))
    answers = _answers(sample)
    table: dict[str, list[float]] = {name: [] for name in CLASSIFIERS}
    for expansion in TOKEN_EXPANSIONS.values():
        features = _vectorizer().fit_transform(field_tokens(pairs[label], *expansion) for label in sample)
        for name, make in CLASSIFIERS.items():
            right = 0
            for train, test in paper_folds(sample):
                seen = features[:, features[train].getnnz(axis=0) > 0]
                right += (make().fit(seen[train], answers[train]).predict(seen[test]) == answers[test]).sum()
            table[name].append(right / len(sample))
    return table


def transfer(trained_on: dict[Label, Pair], tested_on: dict[Label, Pair]) -> tuple[float, float]:
    """The SVM's ROC AUC and balanced accuracy on every pair of a year that it has not seen."""
    svm = make_pipeline(_vectorizer(), CLASSIFIERS["SVM"]())
    svm.fit(map(field_tokens, trained_on.values()), _answers(list(trained_on)))
    margins, answers = svm.decision_function(map(field_tokens, tested_on.values())), _answers(list(tested_on))
    return metrics.roc_auc_score(answers, margins), metrics.balanced_accuracy_score(answers, margins > 0)


def _vectorizer() -> Any:
    return CountVectorizer(analyzer=list, binary=True, dtype=np.float32)


def _answers(labels: Sequence[Label]) -> np.ndarray:
    return np.array([label.is_human_pm for label in labels])
