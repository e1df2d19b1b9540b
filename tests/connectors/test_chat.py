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


@pytest.mark.parametrize(
    ("taken", "sent"),
    [
        ("json_object", ["json_schema", "json_object", "json_object"]),
        (None, ["json_schema", "json_object", None, None]),
    ],
)
def test_an_endpoint_without_json_schema_is_asked_more_loosely(taken, sent):
    def kind(request):
        return request.json.get("response_format", {}).get("type")

    def deepseek(request):
        unavailable = Reply({"error": {"message": "This response_format type is unavailable"}}, 400)
        return completion('{"a": 1}') if kind(request) == taken else unavailable

    with stand_in(deepseek) as server:
        model = ChatModel(server.url, "deepseek-chat")
        assert [model.ask("Judge.", {}, {}) for _ in range(2)] == [{"a": 1}] * 2
    assert [kind(request) for request in server.requests] == sent


@pytest.mark.parametrize("ending", ["", "/chat/completions"])
def test_an_azure_address_keeps_its_query(ending):
    with stand_in(lambda request: completion("{}")) as server:
        url = f"{server.url}/openai/deployments/judge{ending}?api-version=2024-10-21"
        ChatModel(url, "judge", "key").ask("Judge.", {}, {})
    (request,) = server.requests
    assert request.path == "/openai/deployments/judge/chat/completions"
    assert (request.query, request.headers["api-key"]) == ({"api-version": "2024-10-21"}, "key")


def test_retry_after_is_heeded():
    replies = [Reply({}, 429, {"Retry-After": 7}), Reply({}, 503, {"Retry-After": 2})]
    replies += [completion("{}"), Reply({}, 429, {"Retry-After": "Fri, 01 Jan 2999 00:00:00 GMT"})]
    waits = []
    with stand_in(lambda request: replies.pop(0)) as server:
        model = ChatModel(server.url, "judge", sleep=waits.append)
        assert (model.ask("Judge.", {}, {}), waits) == ({}, [7, 2])
        with pytest.raises(ServiceError, match="asks for a pause"):
            model.ask("Judge.", {}, {})


def test_a_refusal_is_quoted():
    with pytest.raises(ServiceError, match="refused to answer: 'I cannot help"):
        ask(Reply({"choices": [{"message": {"content": None, "refusal": "I cannot help."}}]}))
