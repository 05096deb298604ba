"""Kernels of which only some uses reach the end of a large array, for the form of
spill that spares the others the choice between its parts.
"""

from __future__ import annotations

from family import Dice, Family, Sample

SIZES = {"short": 2, "unsigned": 4, "float": 4, "double": 8}


class Kernel(Dice):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.element = self.pick(*SIZES)
        self.width, self.height = self.pick((32, 1), (16, 2), (8, 4), (8, 8))
        self.threads = self.width * self.height
        self.elements = 16384 // SIZES[self.element]
        self.rows = self.elements // self.threads
        # Of the first element that moves.
        self.border = 16128 // SIZES[self.element]
        self.is_flat = self.chance(0.5)

    def at(self, first: str) -> str:
        """The element of this thread among those that start with the number `first`."""
        if self.is_flat:
            return f"a[{first} + t]"
        return f"a[({first} + t) / {self.threads}][({first} + t) % {self.threads}]"

    def phase(self) -> str:
        """Its threads write elements of their own that end near the border, or the array's end."""
        first = min(self.border - self.threads + self.pick(-40, -1, 0, 0, 1, 2, 4000), self.elements - self.threads)
        own, earlier = self.at(str(first)), self.at(f"{first} - n * 64")
        shifted, looped = self.at(f"{first} - 1"), self.at(f"{first - 2} + r")
        write = self.pick(f"{own} = v % 90;", f"{own} += t;", f"{own}++;", f"if (t < 9) {own} = 7;",
                          f"{earlier} = v % 50;", f"{own} = sizeof(a) % 77;")
        # No macro holds the reads, since uses in macros are not marked.
        lead, value = self.pick(("", own), ("", f"{shifted} + {own}"), ("", earlier),
                                ("", f"t & 1 ? {own} : {shifted}"), ("for (int r = 0; r < 3; r++) ", looped),
                                (f"if (t + 1 < {self.threads}) ", own))
        read = f"{lead}v = v * 31u + (unsigned)({value});"
        return f"{write}\nWAIT;\n{read}\nWAIT;\n"

    def text(self) -> str:
        name = f"k{self.seed}"
        shape = f"[{self.elements}]" if self.is_flat else f"[{self.rows}][{self.threads}]"
        every = self.at(f"j * {self.threads}")
        each = f"for (int j = 0; j < {self.rows}; j++)"
        return f"""__global__ void {name}(const int *data, int *out, int n) {{
__shared__ {self.element} a{shape};
const int t = threadIdx.y * blockDim.x + threadIdx.x, me = blockIdx.x * {self.threads} + t;
unsigned v = me;
{each} {every} = data[me + j] % 100;
WAIT;
{"".join(self.phase() for _ in range(self.pick(3, 5)))}if (t == n) return;
{each} v = v * 31u + (unsigned){every};
out[me] += v;
}}
unsigned run_{name}(int n) {{
int *data = filled(), *out = filled();
{name}<<<3, dim3({self.width}, {self.height})>>>(data, out, n);
return digest(out, {3 * self.threads}, data);
}}
"""


def make(seed: int) -> Sample:
    return Sample(Kernel(seed).text(), ("spill-tail",))


FAMILY = Family("halos", make, ("spill-tail",), quick=4, enforces_target=True)
