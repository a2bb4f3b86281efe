"""Uses a page as a person would, in headless Chromium. Pages are local files. lit puts this folder on PYTHONPATH.

A test that imports this says `REQUIRES: chromium`. With OMNISAN_SCREENSHOTS=FOLDER, `screenshot` leaves its pictures
there.
"""

import os
import shutil
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

__all__ = ["WIDTHS", "BrowserTest", "Keys"]

# A phone, half a screen, and a laptop.
WIDTHS = (420, 960, 1280)
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage"]
PATIENCE_SECONDS = 60


class BrowserTest(unittest.TestCase):
    """The tests of a class share one browser. Each fails if its pages log an error, as an exception or a refused
    load does. Elements are named by CSS selectors, and `driver` is Selenium's, for whatever is missing here."""

    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Chromium does not start as root with its sandbox.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        cls.driver = webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver")))
        cls.addClassCleanup(cls.driver.quit)

    def tearDown(self):
        self.assertEqual([entry["message"] for entry in self.driver.get_log("browser")], [])

    def open(self, path, fragment="", width=1280, dark=False):
        """Loads the page afresh, as from a link in a message. `fragment` starts with '#'."""
        self.driver.get("about:blank")
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
        self.resize(width)
        self.driver.get(Path(path).resolve().as_uri() + fragment)

    def resize(self, width, height=900):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.settle()

    def settle(self):
        """Returns when the page has handled its pending events, and has been drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def wait_until(self, condition):
        return WebDriverWait(self.driver, PATIENCE_SECONDS, poll_frequency=0.05).until(lambda _: condition())

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def click(self, selector):
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        self.find(selector).click()
        self.settle()

    def fill(self, selector, text):
        """Types `text` over what the field holds."""
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, text)
        self.settle()

    def choose(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)
        self.settle()

    def press(self, *keys):
        """Sends the keys to whatever has the focus."""
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def assert_fits_the_window(self):
        self.assertLessEqual(*self.evaluate("[document.documentElement.scrollWidth, innerWidth]"))

    def screenshot(self, name):
        if "OMNISAN_SCREENSHOTS" in os.environ:
            self.driver.save_screenshot(f"{os.environ['OMNISAN_SCREENSHOTS']}/{name}.png")
