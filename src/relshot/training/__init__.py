"""Training, the only home of PyTorch. A custom loss needs `Loss` and `Batch` from here."""

from relshot.errors import require_extra

require_extra("train", "accelerate", "matplotlib", "torch", "transformers")

from relshot.training.parts import Batch, EpisodeInputs, Head, InputHead, Loss, Setup  # noqa: E402

__all__ = ["Batch", "EpisodeInputs", "Head", "InputHead", "Loss", "Setup"]
