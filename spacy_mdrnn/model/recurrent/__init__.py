"""The stages of Nguyen, Sil, Dinu and Florian's recurrent models, and of their baseline."""

from typing import Literal

CellName = Literal["elman", "jordan", "elman_gru", "jordan_gru"]
