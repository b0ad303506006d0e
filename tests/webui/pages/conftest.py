import pytest


@pytest.fixture
def page(page, live_server):
    """On the empty page. A script error, a breach of the policy or a call elsewhere fails the test."""
    faults = []

    def check_request(request):
        if not request.url.removeprefix("blob:").startswith("http://127.0.0.1:"):
            faults.append(request.url)

    page.context.on("weberror", lambda error: faults.append(error.error))
    page.context.on(
        "console", lambda said: "Content Security Policy" in said.text and faults.append(said.text)
    )
    page.context.on("request", check_request)
    page.context.set_default_timeout(15_000)
    page.goto(live_server)
    yield page
    assert faults == []
