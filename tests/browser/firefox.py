"""An ordinary Firefox for the tests, driven through WebDriver BiDi."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.chromium import PATIENCE_MS

EXECUTABLE = next(filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None)

# Playwright's profile already stops updates, telemetry and safe browsing. These stop the rest.
QUIET = {
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
OBEY_SETTINGS_SERVER = {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}


@contextmanager
def launch():
    if EXECUTABLE is None:
        pytest.skip("this test needs `firefox-esr` or `firefox` on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=EXECUTABLE,
            firefox_user_prefs=QUIET,
            env=os.environ | OBEY_SETTINGS_SERVER,
        )
        try:
            browser.new_context().close()
        except Error as error:
            if "unknown command" not in error.message:
                raise
            pytest.skip(
                f"Firefox {browser.version} is too old for this Playwright: {error.message}"
            )
        yield browser
