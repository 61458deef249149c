"""Trains a small recurrent network in PyTorch to hear a voice in noise, and exports it to ONNX.

The sounds are made up below: a voice is the harmonics of a wavering pitch, and it comes and goes, as
do gusts of noise that are just as loud. Needs torch and onnx; the Go program needs neither.
"""
import math

import torch
from torch import nn

RATE, FRAME = 8000, 128


class Detector(nn.Module):
    def __init__(self):
        super().__init__()
        self.filters = nn.Conv1d(1, 16, kernel_size=64, stride=16, bias=False)
        self.memory = nn.GRU(16, 16, batch_first=True)
        self.head = nn.Linear(16, 1)

    def forward(self, frames, past):
        """Gives the chance of a voice in each of frames [streams, steps, FRAME], and the new state."""
        bands = self.filters(frames.reshape(-1, 1, FRAME)).square().mean(dim=2)
        heard, now = self.memory((bands + 1e-4).log().reshape(len(frames), -1, 16), past)
        return self.head(heard).sigmoid(), now


def sounds(streams, steps):
    """Gives frames of sound, and whether each has a voice."""
    def between(low, high):
        return low + (high - low) * torch.rand(streams, 1)

    def spells():
        return ((torch.rand(streams, steps) < 0.04).cumsum(1) + torch.randint(2, (streams, 1))) % 2

    time, voiced = torch.arange(steps * FRAME) / RATE, spells()
    pitch = between(90, 260) * (1 + 0.05 * torch.sin(between(10, 40) * time))
    phase = 2 * math.pi * pitch.cumsum(1) / RATE
    voice = sum(between(0.2, 1) / k * torch.sin(k * phase + between(0, 6)) for k in range(1, 9))
    level = between(0.005, 0.05) + between(0, 0.2) * spells().repeat_interleave(FRAME, 1)
    sound = between(0.05, 0.3) * voice * voiced.repeat_interleave(FRAME, 1) + level * torch.randn_like(voice)
    return sound.reshape(streams, steps, FRAME), voiced[..., None].float()


torch.manual_seed(1)
model = Detector()
optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
for _ in range(600):
    frames, voiced = sounds(32, 40)
    optimizer.zero_grad()
    nn.functional.binary_cross_entropy(model(frames, None)[0], voiced).backward()
    optimizer.step()

frames, voiced = sounds(200, 40)
print("share of new frames that it gets right:", (model(frames, None)[0].round() == voiced).float().mean().item())
sweep = 0.03 * torch.sin(torch.arange(4.0 * FRAME, dtype=torch.float64).square() / 400).float()
print("for a sweep it gives", model(sweep.reshape(1, 4, FRAME), None)[0].flatten().tolist())
torch.onnx.export(model.eval(), (torch.zeros(1, 1, FRAME), torch.zeros(1, 1, 16)), "detector.onnx", dynamo=False,
                  input_names=["frame", "past"], output_names=["voice", "now"])
