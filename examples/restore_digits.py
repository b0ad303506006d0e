"""The paper's second use of its recommender: restoring digits that have lost half of their ink.

python examples/restore_digits.py [PICTURE]

An image is a record and a pixel is a term. A small network that learnt from whole digits then reads the
masked ones and the restored ones. Drawing needs matplotlib.
"""

from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

from trialsift.model.recommenders.matrices import Dense
from trialsift.model.recommenders.paper import PaperModel
from trialsift.research.evaluation.hiding import hide_half

SIDE = 8
DRAWN = 12


def draw(versions: dict[str, Dense], path: Path) -> None:
    figure = Figure(figsize=(DRAWN * 0.6, len(versions) * 0.7), layout="constrained")
    for row, (name, images) in zip(figure.subplots(len(versions), DRAWN), versions.items(), strict=True):
        for axes, image in zip(row, images, strict=False):
            axes.imshow(image.reshape(SIDE, SIDE), cmap="gray_r", vmin=0, vmax=1)
            axes.set(xticks=[], yticks=[])
        row[0].set_ylabel(name, rotation=0, ha="right", va="center")
    figure.savefig(path)


@click.command(help=__doc__)
@click.argument("picture", type=click.Path(dir_okay=False, path_type=Path), default="restored-digits.png")
def main(picture: Path) -> None:
    images, digits = load_digits(return_X_y=True)
    images = (images / images.max()).astype(np.float32)
    training, whole, training_digits, answers = train_test_split(
        images, digits, test_size=0.2, random_state=0
    )
    reader = MLPClassifier((64,), max_iter=1000, random_state=0).fit(training, training_digits)

    model = PaperModel(tau=1.0, k=0.3, penalty_per_record=0.28, epochs=20, batch_size=64).fit(
        csr_array(training)
    )
    masked = hide_half(csr_array(whole), np.random.default_rng(0))
    # The model learnt from images with twice the ink. Its guesses fill only the blank pixels.
    shown = masked.toarray()
    restored = np.where(shown > 0, shown, model.predict(masked * 2).clip(max=1))
    versions = {"whole": whole, "masked": shown, "restored": restored}
    for name, version in versions.items():
        click.echo(f"{name:<9} {reader.score(version, answers):.1%} read rightly")
    draw(versions, picture)


if __name__ == "__main__":
    main()
