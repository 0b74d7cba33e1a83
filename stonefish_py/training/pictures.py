"""The track plot and the animation of an evaluation."""

from pathlib import Path

import numpy as np
from PIL import Image

from stonefish_py.envs.drawing import SIZE, Chart
from stonefish_py.figures import figure
from stonefish_py.training.evaluate import Trial

_FRAMES, _FRAME_MILLISECONDS = 100, 100


def plot_tracks(trials: dict[str, Trial], lost_distance: float, title: str, path: Path) -> None:
    """Each episode is turned so that its goal's heading, or its path's first leg, points up."""
    with figure(path, title, (5 * len(trials), 5.8)) as canvas:
        canvas.set_layout_engine("compressed")
        panels = canvas.subplots(1, len(trials), sharex=True, sharey=True, squeeze=False)[0]
        for axes, (name, trial) in zip(panels, trials.items(), strict=True):
            for i, (track, drawn) in enumerate(zip(trial.tracks, trial.conditions, strict=True)):
                turn = np.exp(-1j * drawn["heading"]) * np.array([1, 1j])
                way, goal = track[:, :2] @ turn, drawn["waypoints"] @ turn
                goal = goal[: np.argmin(np.abs(goal - way[-1])) + 2] if len(goal) else goal
                axes.plot(goal.imag, goal.real, ".:", color="0.45", markersize=3)
                axes.plot(way.imag, way.real, color=f"C{i}")
                axes.plot(
                    way.imag[-1], way.real[-1], "x" if trial.lost[i] else "o", color=f"C{i}", markersize=5
                )
            if not len(trial.conditions[0]["waypoints"]):
                ring = lost_distance * np.exp(np.linspace(0, 2j * np.pi, 100))
                axes.plot(ring.real, ring.imag, ":", [0], [0], "+", color="0.3")
            axes.set(title=name, xlabel="To starboard (m)", aspect="equal")
        panels[0].set_ylabel("Ahead (m)")
        canvas.supxlabel(
            f"The first {len(trial.tracks)} episodes. A dot marks the end of one; a cross, of a lost one.",
            fontsize=9,
        )


def animate(trials: dict[str, Trial], chart: Chart, path: Path) -> None:
    """The first episode, with the controllers side by side."""
    frames = []
    for share in np.linspace(0, 1, _FRAMES):
        frame = Image.new("RGB", ((SIZE + 4) * len(trials) - 4, SIZE), "white")
        for i, (name, trial) in enumerate(trials.items()):
            step = round(share * (len(trial.tracks[0]) - 1))
            caption = f"{name}, {step / trial.rate:.1f} s"
            frame.paste(
                chart.draw(trial.conditions[0], trial.tracks[0][: step + 1], caption), ((SIZE + 4) * i, 0)
            )
        frames.append(frame.quantize(32, Image.Quantize.FASTOCTREE))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=_FRAME_MILLISECONDS, loop=0)
