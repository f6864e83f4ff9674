"""The language-model comparison, against a server of the test's own on the loopback interface."""

import json
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import toy

from relshot import InputError, ModelError
from relshot.benchmark.llm import comparison
from relshot.benchmark.llm.models import KEY, language_model
from relshot.benchmark.llm.questions import Shown, parse, question
from relshot.encoding.inputs import Instance, Prompt
from relshot.evaluation.episodes import Sampler, Shape


@pytest.fixture
def server(own_cache):
    """Reads the query's verb, but is vague about one. `statuses` are its next answers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            own.seen.append((self.path, self.headers["Authorization"], body))
            verb = re.findall(r"Sentence: \w+ (\w+)", body["messages"][0]["content"])[-1]
            said = "Hard to say." if verb == "owes" else f"It is **{verb.title()}**."
            self.send_response(own.statuses.pop(0) if own.statuses else 200)
            self.send_header("Retry-After", "0")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            reply = {"model": "m-2027", "choices": [{"message": {"content": said}}]}
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as own:
        own.seen, own.statuses, own.address = [], [], f"http://127.0.0.1:{own.server_port}/v1"
        threading.Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        yield own
        own.shutdown()


def test_replies_are_retried_kept_and_wrong_if_unparsable(server, monkeypatch):
    monkeypatch.setenv(KEY, "ours")
    pairs, server.statuses = toy.pair_set(), [429]

    def measure():
        model = language_model("m", server.address, "cpu", 1)
        return comparison.measure(model, pairs, Shape(5, 1), "plain", 20, 1, lambda *_: None)

    record, prompts = measure(), [body["messages"][0]["content"] for *_, body in server.seen]
    vague = sum(" owes " in prompt.rpartition("Sentence:")[2] for prompt in prompts[1:])
    assert len(prompts) == 21 and prompts[0] == prompts[1] and record["model"] == "m-2027"
    assert record["unparsed"] == vague > 0 and record["accuracy"] == 100 - 5 * vague
    path, key, body = server.seen[0]
    assert (path, key, body["temperature"]) == ("/v1/chat/completions", "Bearer ours", 0)
    assert measure() == record and len(server.seen) == 21


@pytest.mark.parametrize("status", [307, 401])
def test_a_refusal_or_redirect_stops_the_run_and_no_other_key_is_sent(server, monkeypatch, status):
    monkeypatch.setenv("OPENAI_API_KEY", "for another host")
    server.statuses = [status]
    with pytest.raises(ModelError, match=f"answered {status}"):
        language_model("m", server.address, "cpu", 1)("Sentence: Al feeds Bo")
    assert [key for _, key, _ in server.seen] == [None]
    with pytest.raises(InputError, match="write it as http"):
        language_model("m", "localhost:8000", "cpu", 1)


def test_a_local_model_answers():
    reply = language_model("google/flan-t5-small", None, "cpu", 1).model("Is ice cold? yes or no")
    assert parse(reply.text, ["yes", "no"]) is not None
    assert re.fullmatch("google/flan-t5-small@[0-9a-f]{40}", reply.version)


def test_the_enriched_prompt_gives_the_query_only_its_context():
    support = Instance("Al feeds\nBo.", (0, 2), (9, 11))
    shown = [Shown(support, "feeds", Prompt("gives food to", ("owes", "hides", "greets")))]
    assert question(shown, Instance("Cy met Di", (7, 9), (0, 2)), ["owes", "feeds"], True) == (
        "Sentence: Al feeds Bo.\nContext: [BLANK] feeds [BLANK].\nDescription: gives food to\n"
        'Hint: relation is not owes, hides or greets\nThe relation of "Al" to "Bo" is: feeds\n\n'
        "Sentence: Cy met Di\nContext: [BLANK] met [BLANK]\nBased on the examples above, what is "
        'the relation of "Di" to "Cy"?\nOPTIONS:\n- owes\n- feeds'
    )


@pytest.mark.parametrize("rich", [False, True])
def test_a_question_depends_on_no_gold_label_and_no_other_query(rich):
    pairs = toy.pair_set()
    episodes = Sampler(pairs, Shape(5, 1)).draw(8, np.random.default_rng(0))
    asked = list(comparison.Questioner(pairs, rich, 1)(episodes))
    relabelled = comparison.Questioner(replace(pairs, relations=pairs.relations[::-1]), rich, 1)
    assert list(relabelled(replace(episodes, queries=episodes.queries[:, :1]))) == asked
    assert any("\n- ".join(names) not in text for text, names in asked)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Part_Of.", 0),
        ("has part of", 1),
        ("part of, or has part of", None),
        ("The relation is Cause-Effect(e2,e1)", 3),
        ("cause effect", None),
        ("counterpart of", None),
        ("", None),
    ],
)
def test_a_reply_must_name_one_option(reply, expected):
    options = ["part of", "has part of", "Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)"]
    assert parse(reply, options) == expected
