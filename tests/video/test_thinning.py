"""Frames that are left undecoded never change what is sampled."""

from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.videos import number_in, numbered_video
from violencezoo.pipeline.sampling import sample_by_time
from violencezoo.video.reader import VideoReader

WITH_B_FRAMES = {"bf": "3", "b_strategy": "0", "sc_threshold": "0"}


def read(path, rate, thinned, threads=1):
    reader = VideoReader(path, threads=threads, sample_fps=rate if thinned else None)
    frames = list(reader.frames())
    samples = [(number_in(each.frame.rgb()), each.start_s) for each in sample_by_time(frames, rate)]
    return len(frames), (samples, reader.duration_s, reader.warnings)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("fps", [25, 30, 60])
def test_fewer_frames_are_decoded_and_the_samples_are_the_same(tmp_path, name, fps):
    path = numbered_video(tmp_path / name, numbers=range(200), fps=fps, options=WITH_B_FRAMES)
    (every, expected), (fewer, found) = read(path, 10, False), read(path, 10, True)
    assert found == expected
    assert fewer < 0.85 * every


@settings(max_examples=15)
@given(st.lists(st.sampled_from([4, 16, 33, 34, 40, 67, 250]), min_size=20, max_size=20), st.floats(1, 30))
def test_any_uneven_rate_gives_the_same_samples(tmp_path_factory, intervals_ms, rate):
    times = [total / 1000 for total in accumulate(intervals_ms * 5)]
    path = numbered_video(tmp_path_factory.mktemp("uneven") / "a.mp4", fps=1000, times=times, options=WITH_B_FRAMES)
    assert read(path, rate, True)[1] == read(path, rate, False)[1]


def test_the_samples_are_the_same_after_a_long_gap(tmp_path):
    times = [number / 25 + 70.04 * (number >= 60) for number in range(200)]
    path = numbered_video(tmp_path / "a.mkv", numbers=range(200), times=times, options=WITH_B_FRAMES)
    assert read(path, 10, True)[1] == read(path, 10, False)[1]


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_several_decoding_threads_give_the_same_samples(tmp_path, codec):
    fast = WITH_B_FRAMES | ({"preset": "ultrafast"} if codec == "libx264" else {})
    path = numbered_video(tmp_path / "a.mp4", codec, numbers=range(70), size_wh=(1280, 720), options=fast)
    with VideoReader(path, threads=4).open() as (_, stream):
        assert stream.codec_context.thread_count == 4
    assert read(path, 10, True, threads=4)[1] == read(path, 10, False)[1]
