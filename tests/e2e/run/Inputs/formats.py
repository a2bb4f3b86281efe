"""Reads what formats.test has written into the working folder. SARIF_SCHEMA may name a copy of OASIS's schema."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import jsonschema

SCHEMA = Path(__file__).parents[4] / "docs/findings.schema.json"
ODD_FILE = '/no where/<script>alert(1)</script>"{{report}}\033[31m\ufffd.c'
VISITOR = """<script>addEventListener('load', () => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const set = (id, value) => { byId(id).value = value; byId(id).dispatchEvent(new Event('input')); };
  const seen = {groups: texts('nav h2'), sides: texts('.sides h3'), marked: texts('.sides .here')};
  set('search', 'CARRY');
  Object.assign(seen, {found: texts('nav h2'), steps: texts('.steps .here')});
  set('search', '');
  set('kind', 'double-free');
  Object.assign(seen, {frames: texts('.frames li'), scripts: document.scripts.length});
  document.body.appendChild(Object.assign(document.createElement('output'), {textContent: JSON.stringify(seen)}));
});</script>"""


def load(path):
    return json.loads(Path(path).read_text())


def snippets(flow):
    places = [step["location"]["physicalLocation"] for step in flow["locations"]]
    return [place["region"]["snippet"]["text"].strip() for place in places]


class Formats(unittest.TestCase):
    def test_json(self):
        records = [json.loads(line) for path in Path("records").iterdir() for line in path.read_text().splitlines()]
        self.assertEqual(len(records), 4)
        for document in [load("out.json"), load(Path(__file__).with_name("version1.json")), *records]:
            jsonschema.validate(document, load(SCHEMA))
        self.assertEqual(records[-1]["evidence"][0]["place"]["file"], ODD_FILE)

    def test_sarif(self):
        log = load("out.sarif")
        if "SARIF_SCHEMA" in os.environ:
            jsonschema.validate(log, load(os.environ["SARIF_SCHEMA"]))
        results = {result["ruleId"]: result for result in log["runs"][0]["results"]}
        flows = {kind: [snippets(flow) for flow in results[kind]["codeFlows"][0]["threadFlows"]]
                 for kind in results if kind != "double-free"}
        self.assertEqual(flows["data-race"],
                         [["sink = balance;"], ["pthread_mutex_lock(&balance_lock);", "balance = 1;"]])
        self.assertRegex("|".join(flows["use-of-uninitialized-value"][0]), r"malloc.*\|.*\*to = \*from.*\|if ")
        self.assertRegex("|".join(flows["heap-use-after-free"][0]), r"calloc.*\|free.*\|sink = ")
        files = {kind: result["locations"][0]["physicalLocation"]["artifactLocation"]
                 for kind, result in results.items()}
        self.assertEqual(files["data-race"], {"uri": "report/Inputs/bugs.c", "uriBaseId": "SRCROOT"})
        self.assertRegex(files["double-free"]["uri"], r"^file:///no%20where/%3Cscript%3E[\w%./]+$")

    @unittest.skipUnless(shutil.which("chromium"), "Chromium is missing")
    def test_page(self):
        page = Path("visited.html").resolve()
        page.write_text(Path("out.html").read_text().replace("</body>", VISITOR + "</body>"))
        dom = subprocess.run(["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                              "--disable-background-networking", "--disable-component-update", "--disable-sync",
                              *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={page.parent}/profile",
                              "--dump-dom", page.as_uri()], check=True, capture_output=True, text=True).stdout
        seen = json.loads(html.unescape(re.search(r"<output>([^<]*)</output>", dom)[1]))
        self.assertEqual(len(seen["groups"]), 4)
        self.assertEqual(seen["sides"], ["Thread T1 writes, holding 1 lock", "Thread T0 reads, holding 0 locks"])
        self.assertRegex("|".join(seen["marked"]), r"balance = 1.*pthread_mutex_lock.*sink = balance")
        self.assertEqual(seen["found"], ["use-of-uninitialized-value (1)"])
        self.assertRegex("|".join(seen["steps"]), r"malloc.*\|.*\*to = \*from.*\|.*if ")
        self.assertIn(f"odd_names {ODD_FILE}:1", seen["frames"])
        self.assertEqual(seen["scripts"], 3)


unittest.main()
