"""The commands of the cameras page, with its camera and its mail server on loopback."""

import re
import shutil
from pathlib import Path

from benchmarks.servers import wait_for
from tests.support.manual import ROOT, blocks, commands
from violencezoo.training.recipe import load_recipe

PAGE = ROOT / "docs/cameras.md"


def test_the_pages_commands_run(
    cli, serve, publish, camera_url, mail, motion_model, fight_video, tmp_path, monkeypatch
):
    def on_loopback(text):
        text = re.sub(r"rtsp://[^\s\"]+", camera_url("manual"), text)
        return re.sub(r"mailtos://[^\s\"]+", mail.url(password="${MAIL_PASSWORD}"), text)

    monkeypatch.chdir(tmp_path)
    shutil.copy(fight_video, "fight.mp4")
    Path("site.yaml").write_text(on_loopback(blocks(PAGE, "yaml")[0]))
    publish("manual")
    serve_sources, alert, serve_site, export, train = (
        [on_loopback(word) for word in words] for words in commands(PAGE)
    )

    site = serve(*(word for word in serve_sources[1:] if not word.startswith("webcam")), "--model", motion_model)
    wait_for(lambda: [camera["windows"] > 0 for camera in site.get("/api/cameras")] == [True, True])
    site.stop()

    assert cli(*alert).status == 0
    assert mail.subjects() == ["Test alert from violencezoo"]

    site = serve(*serve_site[1:], "--model", motion_model)
    wait_for(lambda: site.incidents(camera="replay", clip="ready"))
    (incident,) = site.incidents(camera="replay")
    site.http.put(f"/api/incidents/{incident['id']}/mark", json={"mark": True}).raise_for_status()
    assert cli(*export, "--json").json()["violent"] == 1
    # One clip is too few to train on.
    assert (load_recipe(train[1], train[2:]).data.root / "violent").is_dir()
