"""Trains two surrogates of a thrown ball's flight in PyTorch, and exports them to ONNX.

One is for the air at sea level, the other for the thin air at 3,000 m. The data comes from the
simulation below. Needs torch and onnxscript; the Go program needs neither.
"""
import torch
from torch import nn

LOW = torch.tensor([10.0, 10.0, -10.0])  # speed in m/s, angle in degrees, tail wind in m/s
HIGH = torch.tensor([45.0, 80.0, 10.0])


def fly(throws, density, step=0.002):
    """Gives the distance in metres and the time in seconds until each ball lands."""
    speed, angle, wind = throws.T
    drag = 0.005 * density  # per metre, for a baseball
    vx, vy = speed * angle.deg2rad().cos(), speed * angle.deg2rad().sin()
    x, y, time = torch.zeros(3, len(throws))
    while (flying := y >= 0).any():
        dt, slowing = step * flying, drag * torch.hypot(vx - wind, vy)
        vx, vy = vx - dt * slowing * (vx - wind), vy - dt * (slowing * vy + 9.81)
        x, y, time = x + dt * vx, y + dt * vy, time + dt
    return torch.stack([x, time], dim=1)


class Surrogate(nn.Module):
    def __init__(self, throws, landings):
        super().__init__()
        self.hidden1, self.hidden2, self.head = nn.Linear(3, 16), nn.Linear(16, 16), nn.Linear(16, 2)
        self.x_std, self.x_mean = torch.std_mean(throws, dim=0)
        self.y_std, self.y_mean = torch.std_mean(landings, dim=0)

    def forward(self, throw):
        h = self.hidden1((throw - self.x_mean) / self.x_std).tanh()
        return self.head(self.hidden2(h).tanh()) * self.y_std + self.y_mean


def train(density, path):
    torch.manual_seed(1)
    throws = LOW + (HIGH - LOW) * torch.rand(2000, 3)
    landings = fly(throws, density)
    model = Surrogate(throws, landings)
    optimizer = torch.optim.LBFGS(model.parameters(), max_iter=2000, line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        total = ((model(throws) - landings) / model.y_std).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    program = torch.onnx.export(model.eval(), (throws[:2],), input_names=["throw"], output_names=["landing"],
                                dynamic_shapes=({0: torch.export.Dim("batch")},), verbose=False)
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.save(path)

    throw = torch.tensor([[30.0, 40.0, 2.0]])
    print(path, "gives", model(throw).tolist(), "and the simulation", fly(throw, density).tolist())


train(1.225, "flight.onnx")
train(0.909, "thin-air.onnx")
