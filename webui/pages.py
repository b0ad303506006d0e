"""The clinician's pages."""

from flask import Blueprint, render_template

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def search() -> str:
    return render_template("base.html")
