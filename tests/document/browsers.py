"""Real browsers, through WebDriver. Each driver is named by its path, so Selenium downloads nothing."""

import contextlib
import os
import subprocess

from selenium import webdriver

from tests.programs import need

NAMES = ("chromium", "firefox", "webkit")
_WATCH = """<script>
  window.trouble = [];
  addEventListener("error", (event) => trouble.push(event.message ?? "failed to load"), true);
  addEventListener("securitypolicyviolation", (event) => trouble.push(event.blockedURI));
</script>
<meta http-equiv="Content-Security-Policy" content="default-src data: 'unsafe-inline' 'unsafe-eval'">"""


def _chromium(_):
    options = webdriver.ChromeOptions()
    options.binary_location = need("chromium")
    for flag in ("headless", "no-sandbox", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(need("chromedriver")))


def _firefox(_):
    options = webdriver.FirefoxOptions()
    options.binary_location = need("firefox-esr")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver")))


def _webkit(cleanup):
    """WebKitGTK has no headless mode, so it gets a display of its own."""
    driver = need("WebKitWebDriver")
    display = subprocess.Popen([need("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE)
    cleanup.enter_context(display)
    cleanup.callback(display.terminate)
    environment = os.environ | {"DISPLAY": f":{int(display.stdout.readline())}"}
    return webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=environment))


@contextlib.contextmanager
def started(name):
    with contextlib.ExitStack() as cleanup:
        start = dict(zip(NAMES, (_chromium, _firefox, _webkit), strict=True))[name]
        yield cleanup.enter_context(start(cleanup))


def show(browser, folder, html, width):
    """In a frame, since a window cannot be as narrow as a phone. Errors and requests go to `trouble`."""
    (folder / "page.html").write_text(html.replace("<title>", f"{_WATCH}<title>", 1), "utf-8")
    frame = f'<iframe src="page.html" style="width: {width}px; height: 96vh; border: 0"></iframe>'
    (folder / "frame.html").write_text(f'<!doctype html><body style="margin: 0">{frame}', "utf-8")
    browser.switch_to.default_content()
    browser.get((folder / "frame.html").as_uri())
    browser.switch_to.frame(0)
