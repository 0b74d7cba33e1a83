"""Beyond the paper: one robust least-squares fit of all parameters, over short windows of every run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from stonefish_py.files import Floats
from stonefish_py.sysid.boat import Boat, Values
from stonefish_py.sysid.estimates import Estimate, Unknown
from stonefish_py.sysid.recording import RATE
from stonefish_py.sysid.runs import YAW, Run, U, V
from stonefish_py.sysid.spans import MOVING_SPEED
from stonefish_py.sysid.windows import Window, cut

COMPASS = ("compass_offset", "compass_sine", "compass_cosine")
"""True less logged heading: a constant, and the sine and cosine of the heading that hard iron gives."""
_SECONDS, _MOST_WINDOWS, _IDLE_WINDOWS = 5.0, 240, 2
_FIRST_SCALES = np.array([0.5, 0.5, 0.15, 0.2, 0.2, 0.1])
_LEAST_SCALES = np.array([0.01, 0.01, 0.002, 0.003, 0.003, 0.002])
_NUDGE, _ROBUST, _SIGNIFICANT = 1e-3, 2.0, 2.5
_STATE_ROUNDS, _MOST_ROUNDS = 3, 7
_LINEAR = 0.05
"""Radians."""
_CURRENT = Unknown("current", "m/s", 0.1, -2.0, 2.0, 0.0)


def choose_windows(runs: list[Run]) -> list[Window]:
    """Overlapping by half: all under way, and a few adrift, which show the current."""
    length = round(min(_SECONDS * RATE, max(run.valid.sum() for run in runs) // 2))
    chosen = []
    for run in runs:
        windows = cut([run], length, length // 2)
        busy = [w.driven or abs(w.states[:, U].mean()) > 2 * MOVING_SPEED for w in windows]
        idle = [w for w, flag in zip(windows, busy, strict=True) if not flag]
        chosen += [w for w, flag in zip(windows, busy, strict=True) if flag]
        chosen += idle[:: max(len(idle) // _IDLE_WINDOWS, 1)][:_IDLE_WINDOWS]
    return [chosen[i] for i in np.unique(np.linspace(0, len(chosen) - 1, _MOST_WINDOWS).round().astype(int))]


def _corrected(states: Floats, compass: Floats) -> Floats:
    """The logged states without the compass's error, which also turns the body's velocities."""
    yaw, out = states[..., YAW], states.copy()
    error = compass[0] + compass[1] * np.sin(yaw) + compass[2] * np.cos(yaw)
    velocity = (states[..., U] + 1j * states[..., V]) * np.exp(-1j * error)
    out[..., YAW], out[..., U], out[..., V] = yaw + error, velocity.real, velocity.imag
    return out


@dataclass
class JointFit:
    values: Values
    estimates: dict[str, Estimate]
    currents: list[tuple[Run, Floats, Floats]]
    """North and east, and their standard errors."""


class _Problem:
    """The variables are the free unknowns, then each run's current."""

    def __init__(self, boat: Boat, windows: list[Window], unknowns: list[Unknown], values: Values) -> None:
        self.boat, self.free, self.values = boat, list(unknowns), dict(values)
        self.runs = list({id(w.run): w.run for w in windows}.values())
        self.owner = np.array([[id(run) for run in self.runs].index(id(w.run)) for w in windows])
        self.blocks = np.unique(
            [(own, w.start // (2 * w.length)) for own, w in zip(self.owner, windows, strict=True)],
            axis=0,
            return_inverse=True,
        )[1].ravel()
        self.logged, self.commands = (
            np.array([w.states for w in windows]),
            np.array([w.commands for w in windows]),
        )
        self.currents, self.flowing = np.zeros((len(self.runs), 2)), True
        self.shifts, self.explained = np.zeros((len(windows), 6)), np.zeros_like(self.logged[:, 1:])
        self.kept = np.ones(self.explained.shape[:2], dtype=bool)
        self.scales, self.whitening = (
            _FIRST_SCALES,
            (np.zeros((len(windows), self.logged[0, 1:].size, 1)), np.zeros((len(windows), 1))),
        )

    def errors(self, cases: list[tuple[Values, Floats, Floats]]) -> Floats:
        """For each case of values, currents and a change to the first state: simulated less logged."""
        count = len(self.logged)
        logged = np.array(
            [_corrected(self.logged, np.array([v[name] for name in COMPASS])) for v, _, _ in cases]
        )
        starts = logged[:, :, 0] + self.shifts + np.array([shift for _, _, shift in cases])[:, None]
        values = {name: np.repeat([v[name] for v, _, _ in cases], count) for name in self.values}
        currents = np.concatenate([own[self.owner] for _, own, _ in cases])
        values["deadband"] = cases[0][0]["deadband"]
        tracks = self.boat.replay(
            starts.reshape(-1, 6), np.tile(self.commands, (len(cases), 1, 1)), values, currents
        )
        return np.nan_to_num(tracks.reshape(logged[:, :, 1:].shape) - logged[:, :, 1:], nan=100.0)

    def reweigh(self) -> bool:
        """Estimates each window's first state, within the sensors' noise, and scales each signal by its
        misfit. False once the scales have settled.

        A boat that is directionally unstable magnifies that noise. So the residuals are linearised about
        these states, and whatever a further change of them would explain is discounted. A window ends where
        the noise alone would have turned the boat too far for that.
        """
        noise = (
            np.median(np.abs(np.diff(self.logged, 3, axis=1)), axis=(0, 1)) / (0.6745 * np.sqrt(20)) + 1e-6
        )
        if any(run.derived for run in self.runs):  # smoothed, so that their noise does not show
            noise[U:] = np.maximum(noise[U:], 2 * noise[:U])
        before = self.scales
        for round_ in range(_STATE_ROUNDS):
            base, *shifted = self.errors(
                [(self.values, self.currents, _NUDGE * shift) for shift in np.eye(7, 6, -1)]
            )
            effects = np.moveaxis(np.array(shifted) - base, 0, -1) / _NUDGE
            self.kept = (
                np.maximum.accumulate(np.linalg.norm(effects[:, :, YAW] * noise, axis=2), axis=1)
                < _LINEAR + 2 * noise[YAW]
            )
            scales = np.maximum(1.25 * np.abs(base[self.kept]).mean(axis=0), _LEAST_SCALES)
            self.scales = np.concatenate([[scales[:2].mean()] * 2, scales[2:]])
            effects *= self.kept[:, :, None, None]
            self.explained = (effects @ self.shifts[:, None, :, None])[..., 0]
            directions, sizes, turns = np.linalg.svd(
                (effects * noise / self.scales[:, None]).reshape(len(base), -1, 6), full_matrices=False
            )
            self.whitening = directions, 1 - 1 / np.sqrt(1 + sizes**2)
            if round_ < _STATE_ROUNDS - 1:
                along = np.einsum(
                    "wrk,wr->wk", directions, ((base - self.explained) / self.scales).reshape(len(base), -1)
                )
                self.shifts = noise * np.clip(
                    -np.einsum("wk,wks->ws", along * sizes / (1 + sizes**2), turns), -5, 5
                )
        return bool((self.scales < 0.8 * before).any())

    def weighted(self, errors: Floats) -> Floats:
        """From (cases, windows, samples, 6) to (windows, residuals, cases)."""
        flat = (
            (errors * self.kept[:, :, None] / self.scales).reshape(*errors.shape[:2], -1).transpose(1, 2, 0)
        )
        directions, shares = self.whitening
        return np.asarray(flat - directions @ (shares[:, :, None] * (directions.transpose(0, 2, 1) @ flat)))

    def variables(self) -> list[Unknown]:
        return self.free + [_CURRENT] * (self.currents.size * self.flowing)

    def vector(self) -> Floats:
        return np.array(
            [*(self.values[u.name] for u in self.free), *(self.currents.ravel() if self.flowing else ())]
        )

    def adopt(self, x: Floats) -> None:
        self.values |= {u.name: float(value) for u, value in zip(self.free, x, strict=False)}
        self.currents = x[len(self.free) :].reshape(-1, 2).copy() if self.flowing else 0 * self.currents

    def residuals(self, x: Floats) -> Floats:
        self.adopt(x)
        return self.weighted(self.errors([(self.values, self.currents, np.zeros(6))]) - self.explained)[
            :, :, 0
        ]

    def slopes(self, x: Floats) -> Floats:
        """(windows, residuals, variables). A run's current moves only its own windows, so two cases serve
        all.
        """
        self.adopt(x)
        none, steps = (
            np.zeros(6),
            np.array([_NUDGE * u.typical for u in self.free] + [_NUDGE] * (2 * self.flowing)),
        )
        cases = [
            (self.values | {u.name: self.values[u.name] + step}, self.currents, none)
            for u, step in zip(self.free, steps, strict=False)
        ]
        cases += [(self.values, self.currents + _NUDGE * axis, none) for axis in np.eye(2) if self.flowing]
        errors = self.errors([(self.values, self.currents, none), *cases])
        own, currents = np.split(self.weighted(errors[1:] - errors[0]) / steps, [len(self.free)], axis=2)
        members = self.owner[:, None] == np.arange(len(self.runs))
        return np.concatenate(
            [own, (members[:, None, :, None] * currents[:, :, None]).reshape(*own.shape[:2], -1)], axis=2
        )


def _softened(residuals: Floats) -> tuple[Floats, Floats]:
    """Residuals whose squares make the soft L1 loss, and their slopes by the plain ones."""
    root = np.sqrt(1 + (residuals / _ROBUST) ** 2)
    factor = np.sqrt(2 / (1 + root))
    return residuals * factor, 1 / (root * factor)


def _solve(problem: _Problem, centres: Values, evaluations: int, tick: Callable[[], object]) -> Floats:
    """Returns the standard errors."""
    variables = problem.variables()
    low, high, typical = (
        np.array([getattr(u, name) for u in variables]) for name in ("low", "high", "typical")
    )
    centre = np.array([centres.get(u.name, u.neutral or 0.0) for u in variables])
    pull, last = (
        1 / (3 * np.maximum(typical, np.abs(centre))),
        {},
    )  # a weak prior holds what the logs leave free

    def residuals(x: Floats) -> Floats:
        last["residuals"], last["factors"] = _softened(problem.residuals(x))
        return np.append(last["residuals"], pull * (x - centre))

    def jacobian(x: Floats) -> Floats:
        tick()
        return np.vstack(
            [(last["factors"][:, :, None] * problem.slopes(x)).reshape(-1, len(x)), np.diag(pull)]
        )

    margin = 1e-3 * typical
    start = np.clip(problem.vector(), low + margin, high - margin)
    found = least_squares(
        residuals, start, jacobian, (low, high), x_scale=typical, ftol=1e-4, max_nfev=evaluations
    )
    problem.adopt(found.x)
    # Errors within ten seconds of a run are far from independent, so the covariance is a clustered sandwich.
    count, blocks = len(found.x), problem.blocks.max() + 1
    rows = found.fun[:-count].reshape(len(problem.blocks), -1)
    scores = np.zeros((blocks, count))
    np.add.at(
        scores, problem.blocks, np.einsum("wr,wrv->wv", rows, found.jac[:-count].reshape(*rows.shape, count))
    )
    inverse = np.linalg.inv(found.jac.T @ found.jac)
    sandwich = inverse @ (scores.T @ scores) @ inverse * blocks / max(blocks - len(problem.free), blocks / 4)
    return np.array(
        np.sqrt(np.maximum(np.diag(sandwich), 2 * np.diag(inverse)))
    )  # each sample is in two windows


def _choose_deadband(problem: _Problem, prior: float) -> None:
    """It has no slope, so the prior's is tried against none."""
    costs = {}
    for deadband in (prior, 0.0):
        problem.values["deadband"] = deadband
        costs[deadband] = (_softened(problem.residuals(problem.vector()))[0] ** 2).sum()
    problem.values["deadband"] = 0.0 if costs[0.0] < 0.999 * costs[prior] else prior


def _prune(problem: _Problem, errors: Floats) -> bool:
    """Fixes the optional terms that the logs do not tell from nothing."""
    count = len(problem.free)
    needless = [
        u
        for u, error in zip(problem.free, errors, strict=False)
        if u.neutral is not None
        and abs(problem.values[u.name] - u.neutral) < max(_SIGNIFICANT * u.power * error, 0.02 * u.typical)
    ]
    # Two terms that stand in for each other both look needless, so only the weaker of them goes at once.
    rivals = [u for u in needless if u.name in ("advance_loss", "inflow_loss")]
    if len(rivals) == 2:
        needless.remove(max(rivals, key=lambda u: problem.values[u.name] / u.typical))
    still = problem.flowing and bool(
        (np.abs(problem.currents.ravel()) < np.maximum(3 * errors[count:], 0.005)).all()
    )
    problem.values |= {u.name: u.neutral for u in needless}
    problem.free = [u for u in problem.free if u not in needless]
    problem.flowing &= not still
    return bool(needless) or still


def fit_joint(
    boat: Boat, runs: list[Run], unknowns: list[Unknown], start: Values, tick: Callable[[float], object]
) -> JointFit:
    """`tick` is given shares of the work as they are done."""
    seeds = {
        u.name: 0.3 * u.typical for u in unknowns if u.name == "braking_loss" and not start[u.name]
    }  # it has no slope at zero
    problem = _Problem(boat, choose_windows(runs), unknowns, dict.fromkeys(COMPASS, 0.0) | start | seeds)
    left = 1.0

    def step() -> None:
        nonlocal left
        tick(left / 15)
        left -= left / 15

    centres = {u.name: boat.prior[u.name] for u in unknowns if u.neutral is None}
    problem.reweigh()
    _solve(problem, centres, 10, step)
    _choose_deadband(problem, boat.prior["deadband"])
    for round_ in range(1, _MOST_ROUNDS + 1):
        settled = not problem.reweigh() or round_ > _MOST_ROUNDS - 3
        errors = _solve(problem, centres, 8, step)
        if round_ == _MOST_ROUNDS or (settled and not _prune(problem, errors)):
            break
    tick(left)
    known = dict(zip((u.name for u in problem.free), errors, strict=False))
    spreads = errors[len(problem.free) :].reshape(-1, 2) if problem.flowing else 0 * problem.currents
    estimates = {u.name: u.estimate(problem.values[u.name], known.get(u.name)) for u in unknowns}
    return JointFit(
        problem.values, estimates, list(zip(problem.runs, problem.currents, spreads, strict=True))
    )
