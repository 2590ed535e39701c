"""A tour of the page in Debian's Firefox, which Playwright cannot drive."""

import socket
import subprocess

import pytest

driver = pytest.importorskip("marionette_driver", reason="installed on Linux only")
CSS = "css selector"


@pytest.fixture(scope="module")
def firefox(installed, tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (profile / "user.js").write_text(f'user_pref("marionette.port", {port});')
    words = [installed("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, start_new_session=True, **quiet) as process:
        try:
            session = driver.marionette.Marionette(port=port)
            session.start_session(timeout=120)
            session.timeout.implicit = 20
            yield session
            session.delete_session()
        finally:
            process.terminate()


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("scripts", [True, False])
def test_the_page_works(firefox, published, width, scripts):
    league, fit, path = published
    # Firefox has no window as narrow as a phone, so the page goes in a frame.
    sandbox = "allow-same-origin" + " allow-scripts" * scripts
    frame = f'<iframe src="{path.name}" sandbox="{sandbox}" width="{width}" height="600"></iframe>'
    (holder := path.with_name(f"frame{width}{scripts}.html")).write_text(frame)
    firefox.navigate(holder.as_uri())
    firefox.switch_to_frame(0)

    def find(selector):
        return firefox.find_element(CSS, selector)

    def names():
        return [name.text for name in firefox.find_elements(CSS, "#leaderboard tbody bdi")]

    assert names() == list(league.board().sort_values("rank")["player"])
    assert find("html").get_property("scrollWidth") <= width
    assert (find("#search").is_displayed(), find("#upsets").is_displayed()) == (scripts, not scripts)
    if scripts:
        find("#leaderboard th.text").click()
        assert names() == sorted(league.listed)
        find("#search").send_keys("arl" + driver.keys.Keys.ENTER)
        assert league.player("Arlo").entries["reason"].iloc[-1] in find("#player .games li").text
        assert find("#player polyline").is_displayed()
        find("#player a[href^='#forecast']").click()
        find("#forecast .chips li")
        find("#second").send_keys("emre" + driver.keys.Keys.ENTER)
        chance = float(find("#chances .split i").get_attribute("data-chance"))
        assert chance == pytest.approx(fit.predict("Arlo", "Emre").p_a, abs=0.005)
