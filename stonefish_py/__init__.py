"""Plugins, Python bindings and a fast embedded engine for the Stonefish marine simulator.

Units are SI and radians. The world is north-east-down and bodies are forward-right-down.
"""

from stonefish_py import envs, sensors
from stonefish_py.errors import InputError, SimulationError
from stonefish_py.simulation.batch import Batch
from stonefish_py.simulation.engines import available_engines
from stonefish_py.simulation.reading import Reading
from stonefish_py.simulation.simulation import Simulation
from stonefish_py.training.policy import Policy

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "InputError",
    "Policy",
    "Reading",
    "Simulation",
    "SimulationError",
    "available_engines",
    "sensors",
]

envs.register()
