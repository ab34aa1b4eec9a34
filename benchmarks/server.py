"""`serve` with a warm starter: its first token, 32 clients at once, and its memory."""

import json
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlsplit

import psutil
from common import RNNCHAT, main, report

CLIENTS, REQUESTS, TOKENS = 32, 10_000, 64
HELLO = [{"role": "user", "content": "Hello, how are you?"}]


@contextmanager
def serving(*models: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [*RNNCHAT, "serve", *(f"--model={name}" for name in models), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            yield urlsplit(url).netloc, psutil.Process(process.pid)
        finally:
            process.terminate()


def tokens(link: HTTPConnection, **asked: object) -> int:
    link.request("POST", "/v1/completions", json.dumps({"prompt": "I think", **asked}))
    return json.load(link.getresponse())["usage"]["completion_tokens"]


def first_text(link: HTTPConnection, path: str, **asked: object) -> float:
    started = time.perf_counter()
    link.request("POST", f"/v1/{path}", json.dumps({"stream": True, **asked}))
    answer = link.getresponse()
    answer.readline()
    took = time.perf_counter() - started
    answer.read()
    return 1000 * took


def first_token() -> None:
    for model in ("shakespeare", "english"):
        with serving(model) as (address, _), closing(HTTPConnection(address)) as link:
            plain = median(first_text(link, "completions", prompt="I think") for _ in range(30))
            chat = median(first_text(link, "chat/completions", messages=HELLO) for _ in range(15))
            report(model, f"first token {plain:.0f} ms", f"in a chat {chat:.0f} ms")


def many_clients() -> None:
    with serving("english") as (address, _):

        def client(seeds: range) -> int:
            with closing(HTTPConnection(address)) as link:
                return sum(tokens(link, max_tokens=TOKENS, seed=seed) for seed in seeds)

        for clients in (1, CLIENTS):
            started = time.perf_counter()
            with ThreadPoolExecutor(clients) as threads:
                total = sum(threads.map(client, [range(at, 128, clients) for at in range(clients)]))
            report(f"{clients} at once", f"{total / (time.perf_counter() - started):,.0f} tokens/s")


def memory() -> None:
    with serving("shakespeare") as (address, process), closing(HTTPConnection(address)) as link:
        for number in range(1, REQUESTS + 1):
            tokens(link, prompt=f"I think {number}", max_tokens=2)
            if number in (500, REQUESTS):
                report(f"after {number:,} requests", f"{process.memory_info().rss / 1e6:.1f} MB")


if __name__ == "__main__":
    main(first_token, many_clients, memory)
