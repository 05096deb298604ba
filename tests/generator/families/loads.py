"""The kernels of `launches`, with loops whose loads a test guards, for the form
of a halved block that ends turns behind those.
"""

from __future__ import annotations

from families import launches
from family import Family, Sample


class Kernel(launches.Kernel):
    def change(self) -> str:
        return self.scan() if self.chance(0.7) else super().change()

    def block(self, depth: int) -> str:
        return f"{{\n{self.scan() if depth == 0 else ''}{super().block(depth)}}}\n"

    def step(self) -> str:
        """Changes a variable that all threads may have in common."""
        name = self.pick("v", *self.variables)
        return self.pick("", f"{name} += {self.value(self.variables.get(name, False))};\n")

    def scan(self) -> str:
        # Only `v` may come to differ, since the others decide who is at a barrier.
        guard = self.pick("j * 300 + t < 700", "(j + t) % 3", "data[t + j] & 1", "v & 4", "j < n")
        load = self.pick("const int y = data[t + j];", "int m = t + j, y = data[m];",
                         "const int m = t + j; int y = *(data + m); int z; ", "const int &y = data[t + j];")
        use = self.pick("MIX(y);", "if (y > 500) out[mine] += y; MIX(j);", "s[t] = y; MIX(s[t] + 1);")
        other = self.pick("", "", "else MIX(j);")
        body = f"{{\n{self.step()}if ({guard}) {{ {load} {use} }} {other}\n{self.step()}}}"
        return self.pick(f"for (int j = 0; j < n + 1; j++) {body}\n",
                         f"{{ int j = 0; while (j++ < 3) {body} MIX(j); }}\n",
                         f"for (int j = t & 3; j < 4; j += 2) if ({guard}) {{ {load} {use} }}\n")


def make(seed: int) -> Sample:
    return Sample(launches.text_of(Kernel(seed)), ("launch-loads",))


FAMILY = Family("loads", make, ("launch-loads",), quick=4, preamble=launches.PREAMBLE)
