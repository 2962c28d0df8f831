"""Read a camera, or a file at its real speed, without ever falling far behind."""

import ssl
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from threading import Event

import av
from av.container import InputContainer

from violencezoo.errors import VideoError
from violencezoo.video.clock import Clock
from violencezoo.video.frame import Frame
from violencezoo.video.pace import Pace, Skipper
from violencezoo.video.reader import MAX_PIXELS, VideoReader
from violencezoo.video.rota import Rota
from violencezoo.video.tape import Tape
from violencezoo.video.thinning import LiveThinner

SCHEMES = ("rtsp", "rtsps", "http", "https")
WEBCAM = "webcam:"
TIMEOUT_S = 10.0

# Some cameras send a key frame only every 20 s, and that may follow a long skip.
_NO_PICTURE_S = 45.0
_SILENT = f"sent nothing for {TIMEOUT_S:g} s"
_GAP_S = 1.5
# A turn is for this much video whatever the frame rate, so that all cameras keep up equally well.
_BURST_S = 0.5
_BURST_PACKETS = 120
_UNTIMED_FORMATS = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}
_PROTOCOLS = "rtsp,rtsps,rtp,tcp,tls,http,https,httpproxy,crypto"
_WEBCAM_INPUTS = {"darwin": ("avfoundation", "{}:none"), "win32": ("dshow", "video={}")}

_Burst = list[tuple[av.Packet | None, float]]


class StreamReader:
    """One source, which may be read again after it fails. No error of this class holds the URL."""

    def __init__(
        self,
        source: str | Path,
        stop: Event,
        *,
        keep_s: float = 15.0,
        verify_tls: bool = True,
        rota: Rota | None = None,
        sample_fps: float | None = None,
    ) -> None:
        """`source` is a file's path, a URL or `webcam:N`. The last `keep_s` of it stay on `tape`.

        Readers that share a `rota` decode only a few at a time, which spares them a fight over the interpreter lock.
        With `sample_fps`, frames that sampling at that rate would pass over may be missing, though not from the tape.
        """
        self._rota = rota or Rota()
        self._sample_fps = sample_fps
        self._position_s = 0.0
        self._source = source
        self._stop = stop
        self._keep_s = keep_s
        self._verify_tls = verify_tls
        self.tape = Tape(keep_s)
        self.epoch_s = 0.0
        """Add it to the latest frame's time to get the Unix time at which that frame arrived."""
        self.is_skipping = False
        self.skips = 0
        self.skipped_s = 0.0

    def frames(self) -> Iterator[Frame]:
        """Connect, and give frames until a file ends or `stop` is set. `recording` goes up after every gap."""
        try:
            with self._open() as (container, stream):
                is_file = isinstance(self._source, Path) or bool(container.duration)
                self.tape = Tape(self._keep_s)
                yield from self._decode(container, stream, is_file)
        except (av.error.ExitError, av.error.TimeoutError):
            raise VideoError(_SILENT) from None
        except (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError):
            raise VideoError("refused the user name or password") from None
        except av.error.HTTPNotFoundError:
            raise VideoError("has no stream at that path (404 Not Found)") from None
        except av.FFmpegError as error:
            raise VideoError(error.strerror) from None  # the rest of the message is the URL
        if not is_file and not self._stop.is_set():
            raise VideoError("the stream ended")

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        if isinstance(self._source, Path):
            with VideoReader(self._source).open() as opened:
                yield opened
            return
        with self._connect(self._source) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise VideoError("sends no video in a supported codec")
            stream = container.streams.video[0]
            stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
            stream.codec_context.thread_count = 1  # each further thread would hold a frame back
            yield container, stream

    def _connect(self, source: str) -> InputContainer:
        if source.startswith(WEBCAM):
            driver, device = _WEBCAM_INPUTS.get(sys.platform, ("v4l2", "/dev/video{}"))
            options = {"framerate": "30"} if driver == "avfoundation" else {}
            return av.open(device.format(source.removeprefix(WEBCAM)), "r", driver, options, timeout=TIMEOUT_S)
        options = {
            "protocol_whitelist": _PROTOCOLS,
            "rtsp_transport": "tcp",  # a lost UDP packet smears the picture, which reads as motion
            "allowed_media_types": "video",
            "analyzeduration": str(round(TIMEOUT_S * 1e6)),
            "fpsprobesize": "0",
            "max_pixels": str(MAX_PIXELS),
            "tls_verify": str(int(self._verify_tls)),
        }
        if authorities := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = authorities
        return av.open(source, "r", options=options, timeout=TIMEOUT_S)

    def _decode(self, container: InputContainer, stream: av.VideoStream, is_file: bool) -> Iterator[Frame]:
        by_arrival = not is_file and container.format.name in _UNTIMED_FORMATS
        pace = Pace(stream, self._stop, hold_back=is_file or container.format.name == "hls", by_arrival=by_arrival)
        clock, thinner = Clock(stream), LiveThinner(stream, self._sample_fps)
        last: Frame | None = None
        gaps = 0
        for picture, number, after_gap in self._pictures(container, stream, pace, thinner):
            frame = clock.stamp(picture)
            if frame.duration_s > _GAP_S:  # a file may state that a picture lasts through the gap after it
                frame = replace(frame, duration_s=_GAP_S)
            if by_arrival:
                frame = replace(frame, time_s=max(self._position_s, last.time_s + 0.001 if last else 0))
            gaps += last is not None and (after_gap or frame.time_s - last.time_s > _GAP_S)
            last = replace(frame, recording=frame.recording + gaps) if gaps else frame
            self.epoch_s = time.time() - pace.age_s(self._position_s) - frame.time_s
            self.tape.shown(number, frame, stream)
            thinner.follow(last)
            yield last
        if last is None and not self._stop.is_set():
            raise VideoError("no picture could be decoded")

    def _pictures(
        self, container: InputContainer, stream: av.VideoStream, pace: Pace, thinner: LiveThinner
    ) -> Iterator[tuple[av.VideoFrame, int, bool]]:
        """Each sound picture, the number of its packet on the tape, and whether some were lost before it."""
        needs_key_frame, after_gap = True, False
        for packet in self._packets(container, stream, pace):
            if packet is not None and needs_key_frame and not packet.is_keyframe:
                continue
            pictures = None if packet is None else self._decode_packet(stream, packet, thinner.is_unwanted(packet))
            needs_key_frame = pictures is None
            if pictures is None:
                # Until the next key frame, pictures would be smeared.
                stream.codec_context.flush_buffers()
                self.tape.drop_unshown()
                after_gap = True
            for picture, number in pictures or ():
                pace.shown_at = time.monotonic()
                yield picture, number, after_gap
                after_gap = False

    def _decode_packet(
        self, stream: av.VideoStream, packet: av.Packet, is_unwanted: bool
    ) -> list[tuple[av.VideoFrame, int]] | None:
        stream.codec_context.skip_frame = "NONREF" if is_unwanted else "DEFAULT"
        if packet.size:
            # A decoder hands a packet's timestamp on to its picture, so a number in its place pairs the two.
            packet.pts = self.tape.add(packet)
        try:
            pictures = stream.decode(packet)
        except av.FFmpegError:
            return None
        if any(picture.is_corrupt for picture in pictures):
            return None
        numbered = [(picture, picture.pts or 0) for picture in pictures]
        for picture, number in numbered:
            picture.pts = self.tape.stated_pts(number)
        return numbered

    def _packets(self, container: InputContainer, stream: av.VideoStream, pace: Pace) -> Iterator[av.Packet | None]:
        """Packets on time, with None in the place of each run that was skipped to catch up."""
        skipper = Skipper(pace, self._rota)
        with self._rota.joined(skipper):
            for burst, video_s in self._bursts(container, stream, pace, skipper):
                # No turn is held during a read, so a stalled camera holds up no other. Pictures that are timed by
                # their arrival wait for none, which would distort their times.
                with nullcontext() if pace.by_arrival else self._rota.turn(video_s):
                    for packet, position_s in burst:
                        self._position_s = position_s
                        yield packet

    def _bursts(
        self, container: InputContainer, stream: av.VideoStream, pace: Pace, skipper: Skipper
    ) -> Iterator[tuple[_Burst, float]]:
        """Runs of packets to decode in one turn, and how much video each holds."""
        burst: _Burst = []
        video_s = 0.0
        asked_at = time.monotonic()
        for packet in container.demux():
            read_s = time.monotonic() - asked_at
            if self._stop.is_set():
                return
            if read_s >= TIMEOUT_S:  # FFmpeg reports a timeout only after handing over the packet that it held back
                raise VideoError(_SILENT)
            if time.monotonic() - pace.shown_at > _NO_PICTURE_S:
                raise VideoError(f"sent no usable picture for {_NO_PICTURE_S:g} s")
            if packet.stream is not stream or (packet.size == 0 and packet.dts is not None):
                asked_at = time.monotonic()
                continue
            step_s, was_skipping = pace.advance(packet), skipper.is_skipping
            self.is_skipping = skipper.skips(packet)
            if not self.is_skipping:
                burst.append((packet, pace.position_s))
                video_s += step_s
            else:
                self.skipped_s += step_s
                if not was_skipping:
                    self.skips += 1
                    burst.append((None, pace.position_s))
            is_up_to_date = pace.is_up_to_date(read_s)
            if burst and (is_up_to_date or self.is_skipping or video_s >= _BURST_S or len(burst) >= _BURST_PACKETS):
                yield burst, video_s
                burst, video_s = [], 0.0
            if is_up_to_date:
                pace.rest()
            asked_at = time.monotonic()
        yield burst, video_s
