"""An optional second opinion from a pretrained model."""
