import pytest

from violencezoo.video import pool


@pytest.mark.parametrize(("videos", "workers", "cores"), [(1, None, 8), (3, None, 2), (20, None, 1), (20, 2, 4)])
def test_videos_that_are_read_together_share_the_cores(monkeypatch, videos, workers, cores):
    monkeypatch.setattr(pool, "usable_cores", lambda: 8)
    assert list(pool.map_videos(lambda _: pool.own_cores(), range(videos), workers)) == [cores] * videos
    assert pool.own_cores() == 8
