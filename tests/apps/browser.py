"""Headless Chromium, driven by its DevTools protocol over a pair of pipes."""

import json
import os
import subprocess
from pathlib import Path

FLAGS = [
    "--headless",
    "--no-sandbox",  # which needs privileges that containers lack
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1280,1000",
    "--remote-debugging-pipe",
]


class Browser:
    def __init__(self, program, profile):
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *FLAGS]
        self.process = subprocess.Popen(
            [*command, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread, self.events, self.session, self.calls = b"", [], {}, 0
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)

    def close(self):
        self.process.communicate(timeout=30)  # it ends when its pipe closes

    def receive(self):
        while b"\0" not in self.unread:
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.process.stdin.fileno(), json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.events.clear()
        loader = self.call("Page.navigate", url=Path(path).resolve().as_uri())["loaderId"]
        steps = "Page.lifecycleEvent"
        while ("load", loader) not in [(at["name"], at["loaderId"]) for at in self.heard(steps)]:
            self.receive()

    def evaluate(self, script):
        done = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in done, done
        return done["result"].get("value")

    def text(self, element_id):
        return self.evaluate(f"document.getElementById('{element_id}').textContent")

    def point(self, element_id, part, y, click=False):
        """Moves the mouse to `part` of an element's width, `y` pixels below its top."""
        box = self.evaluate(
            f"{{const found = document.getElementById('{element_id}'); found.scrollIntoView();"
            "found.getBoundingClientRect().toJSON()}"
        )
        place = {"x": box["x"] + part * box["width"], "y": box["y"] + y}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for step in ("mousePressed", "mouseReleased") if click else ():
            self.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **place)

    def troubles(self):
        """Script errors, breaches of the page's policy, dialogs, and requests beyond the page."""
        requests = [event["request"]["url"] for event in self.heard("Network.requestWillBeSent")]
        logged = [
            event for event in self.heard("Log.entryAdded") if event["entry"]["level"] == "error"
        ]
        scripted = self.heard("Runtime.exceptionThrown") + self.heard(
            "Page.javascriptDialogOpening"
        )
        others = [url for url in requests[1:] if not url.startswith("data:")]
        return others + logged + scripted
