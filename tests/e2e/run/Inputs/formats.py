"""Reads what formats.test has written into the working folder. SARIF_SCHEMA may name a copy of OASIS's schema."""

import json
import os
import unittest
from pathlib import Path

import jsonschema

SCHEMA = Path(__file__).parents[4] / "docs/findings.schema.json"
ODD_FILE = '/no where/<script>alert(1)</script>"{{report}}\033[31m\ufffd.c'


def load(path):
    return json.loads(Path(path).read_text())


def snippets(flow):
    places = [step["location"]["physicalLocation"] for step in flow["locations"]]
    return [place["region"]["snippet"]["text"].strip() for place in places]


class Formats(unittest.TestCase):
    def test_json(self):
        records = [json.loads(line) for path in Path("records").glob("*.jsonl")
                   for line in path.read_text().splitlines()]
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

    def test_sarif_suits_code_scanning(self):
        (run,) = load("quiet.sarif")["runs"]
        self.assertEqual([result["ruleId"] for result in run["results"]], ["heap-use-after-free"])
        self.assertEqual(run["results"][0]["partialFingerprints"].keys(), {"omnisan/v1", "omnisan/v2"})
        self.assertEqual(run["columnKind"], "unicodeCodePoints")
        (rule,) = run["tool"]["driver"]["rules"]
        self.assertIn("after it had been freed", rule["fullDescription"]["text"])
        self.assertIn("Free the block later", rule["help"]["text"])
        (note,) = run["invocations"][0]["toolExecutionNotifications"]
        self.assertEqual(note["message"]["text"], "left out: 1 suppressed finding")


unittest.main()
