"""Runs the shipped lander, crawler and glider, and draws the figure in docs/images. It takes about 15 s."""

import argparse
from pathlib import Path

import numpy as np

from stonefish_py import Reading, Simulation
from stonefish_py.figures import figure
from stonefish_py.scenario.locate import SHIPPED
from stonefish_py.simulation.commands import read_commands


def follow(simulation: Simulation, seconds: float, period: float, table: str | None = None) -> Reading:
    """The time, the state and the forces, at every `period`."""
    commands, rows = read_commands(SHIPPED / table, simulation) if table else None, []
    for _ in range(round(seconds / period)):
        due = (
            commands.row(int(np.searchsorted(commands.times, simulation.time + 1e-9)) - 1)
            if commands
            else None
        )
        simulation.step(due, round(period / simulation.dt))
        rows.append([simulation.time, *simulation.sensor("forces")[1:], *simulation.state()])
    return Reading(np.array(rows), simulation.sensor("forces").columns + simulation.state().columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="auto")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs/images/deep-sea.png")
    arguments = parser.parse_args()
    lander, crawler, glider = (Simulation(name, arguments.engine) for name in ("lander", "crawler", "glider"))
    falls = [follow(lander, 1, 1)]
    while lander.state().z < 3998:
        falls.append(follow(lander, 1, 1))
    fall = Reading(np.vstack([each.values for each in falls]), falls[0].columns)
    landing = follow(lander, 3, 0.01)
    drive, flight = (
        follow(crawler, 42, 0.02, "crawler_drive.csv"),
        follow(glider, 2700, 2, "glider_sawtooth.csv"),
    )
    ruts, start = crawler.ruts(), drive.time < 12

    with figure(arguments.out, f"The deep-sea vehicles, on the {lander.engine} engine", (13, 7)) as canvas:
        (speed, traction, sawtooth), (touch, plan, pitch) = canvas.subplots(2, 3)
        speed.plot(fall.w[5:], fall.z[5:])
        speed.set(
            title="Lander: slower in denser water", xlabel="Speed (m/s)", ylabel="Depth (m)", ylim=(4000, 0)
        )
        touch.plot(landing.time - landing.time[0], 100 * (landing.z - 4000))
        touch.axhline(0, color="0.3")
        touch.set(
            title="Its touchdown", xlabel="Time (s)", ylabel="Below the mud's surface (cm)", ylim=(3, -10)
        )
        traction.plot(drive.time[start], drive.shear_x[start], label="Traction")
        resistance = -(drive.compaction_x + drive.drag_x + drive.friction_x)
        traction.plot(drive.time[start], resistance[start], label="Compaction and drag")
        traction.set(title="Crawler: setting off at 0.5 m/s", xlabel="Time (s)", ylabel="Force (N)")
        traction.legend()
        cells = plan.scatter(ruts.y, ruts.x, 1, 1000 * ruts.sinkage, marker="s", cmap="copper_r")
        canvas.colorbar(cells, label="Sinkage (mm)")
        plan.set(
            title="Its ruts", xlabel="East (m)", ylabel="North (m)", aspect="equal", adjustable="datalim"
        )
        sawtooth.plot(flight.x, flight.z)
        sawtooth.set(title="Glider: on buoyancy alone", xlabel="North (m)", ylabel="Depth (m)", ylim=(130, 0))
        pitch.plot(flight.time, np.degrees(flight.pitch))
        pitch.set(title="Its pitch", xlabel="Time (s)", ylabel="Degrees")
    cruise = (drive.time > 10) & start
    print(
        f"Lander: {fall.time[-1]:.0f} s, from {fall.w[20]:.3f} to {fall.w[-1]:.3f} m/s, sunk "
        f"{landing.sinkage[-1]:.4f} m"
    )
    print(
        f"Crawler: traction {drive.shear_x[start].max():.0f} N, then {drive.shear_x[cruise].mean():.1f} "
        f"against {resistance[cruise].mean():.1f}"
    )
    print(f"Glider: {flight.x[-1]:.0f} m in {flight.time[-1]:.0f} s")


if __name__ == "__main__":
    main()
