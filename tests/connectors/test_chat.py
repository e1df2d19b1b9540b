import pytest

from decisis.connectors.chat import ChatModel
from decisis.engine import ServiceError
from support.stand_in import Reply, completion, stand_in


def ask(reply):
    with stand_in(lambda request: reply) as server:
        model = ChatModel(f"{server.url}/v1/", "judge", "secret-key")
        return model.ask("Judge.", {"text": 'a"\nb'}, {"type": "object"}), server.requests[0]


@pytest.mark.parametrize(
    "content",
    [
        '{"a": "</think>"}',
        '<think>Perhaps {"a": 0}.</think>\n{"a": "</think>"}',
        'Hm.</think>{"a": "</think>"}',
    ],
)
def test_thinking_is_not_the_answer(content):
    answer, request = ask(completion(content))
    assert answer == {"a": "</think>"}
    assert (request.path, request.headers["Authorization"]) == (
        "/v1/chat/completions",
        "Bearer secret-key",
    )
    assert request.json["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert request.json["messages"][0]["content"].endswith('{"text": "a\\"\\nb"}')


def test_a_fenced_answer_is_read():
    assert ask(completion('Here:\n```json\n{"a": 1}\n```'))[0] == {"a": 1}


@pytest.mark.parametrize(
    "reply",
    [
        completion(""),
        completion("Yes."),
        completion('<think>```json\n{"a": 1}\n```'),
        completion('{"a": 1}', "length"),
        Reply(b"<html>"),
        Reply({"error": "bad key secret-key"}, 401),
    ],
)
def test_anything_else_is_a_failure_that_keeps_the_key(reply):
    with pytest.raises(ServiceError) as error:
        ask(reply)
    assert "secret-key" not in error.value.message
