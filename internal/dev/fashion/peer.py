"""Prints the seconds of each epoch of PyTorch on one thread: peer.py FOLDER NETWORK ROWS BATCH EPOCHS."""
import gzip
import sys
import time

import torch
from torch import nn

folder, network = sys.argv[1:3]
rows, batch, epochs = map(int, sys.argv[3:])
torch.set_num_threads(1)
torch.set_num_interop_threads(1)
torch.manual_seed(1)


def read(name, header):
    with gzip.open(f"{folder}/{name}") as file:
        return torch.frombuffer(bytearray(file.read()[header:]), dtype=torch.uint8)


images = read("train-images-idx3-ubyte.gz", 16).reshape(-1, 1, 28, 28).float()
images = (images - images.mean()) / images.std()
labels = read("train-labels-idx1-ubyte.gz", 8).long()
layers = {
    "conv": [nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(),
             nn.MaxPool2d(2), nn.Flatten(), nn.Linear(32 * 7 * 7, 64), nn.ReLU(), nn.Linear(64, 10)],
    "dense": [nn.Flatten(), nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10)],
}
# Channels last and a fused Adam are the faster choices on a CPU.
model = nn.Sequential(*layers[network]).to(memory_format=torch.channels_last)
optimizer = torch.optim.Adam(model.parameters(), fused=True)
loss = nn.CrossEntropyLoss()

for _ in range(epochs):
    start = time.perf_counter()
    for chosen in torch.randperm(rows).split(batch):
        optimizer.zero_grad()
        loss(model(images[chosen]), labels[chosen]).backward()
        optimizer.step()
    with torch.no_grad():
        for x, y in zip(images[rows:].split(batch), labels[rows:].split(batch)):
            loss(model(x), y)
    print(time.perf_counter() - start)
