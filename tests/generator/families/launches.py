"""Kernels whose block, grid or argument is too large for sm_13.

A body is a tree of loops and branches around barriers. Its variables hide each
other and are changed by all threads, by some, or through a pointer, so that each
lies near the edge of what two threads can have in common.
"""

from __future__ import annotations

from family import Dice, Family, Sample

PREAMBLE = "struct Wide { int bias; char tag; int weight[70]; };\n"

# The block, and how many threads it has.
LARGE_BLOCKS = [("1024", 1024), ("dim3(32, 20)", 640), ("dim3(9, 7, 11)", 693),
                ("n ? 600 : 96", 96), ("dim3(1, 513)", 513)]
ALL_AGREE = ["n > 1", "n == 0", "blockIdx.x == 1", "data[blockIdx.x + n] & 1"]
SOME_AGREE = ["t < 20", "t & 1", "t >= 530", "data[t] & 1"]


class Kernel(Dice):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        # The variables in scope, and whether all threads hold the same value.
        self.variables: dict[str, bool] = {}
        self.counters: list[str] = []
        self.pointers = 0

    def agreed(self) -> str:
        same = [name for name, is_same in self.variables.items() if is_same] + self.counters
        return f"({self.pick(*same)} + n) & 1" if same and self.chance(0.6) else self.pick(*ALL_AGREE)

    def value(self, is_same: bool) -> str:
        names = [name for name, same in self.variables.items() if same or not is_same]
        sources = ["n", "blockDim.x", "gridDim.z", f"brick{self.seed}()", "data[n]", "3"]
        return self.pick(*sources, *names, *self.counters,
                         *([] if is_same else ["t", "v % 97", "threadIdx.y", "data[t]"] * 2))

    def declaration(self, taken: set[str]) -> str:
        name = self.pick(*"abcd")
        if name in taken:
            return ""
        taken.add(name)
        self.variables.pop(name, None)
        is_same = self.chance(0.5)
        value = self.value(is_same)
        self.variables[name] = is_same
        return self.pick(f"unsigned {name} = {value};\n", f"unsigned {name}; {name} = {value};\n",
                         f"unsigned {name} = {value}, {name}2[2] = {{v, 1}}; MIX({name}2[n & 1]);\n")

    def change(self) -> str:
        if not self.variables:
            return f"MIX({self.value(False)});\n"
        name = self.pick(*self.variables)
        is_same = self.variables[name]
        if self.chance(0.2):
            self.pointers += 1
            pointer = f"p{self.pointers}"
            return f"unsigned *{pointer} = &{name};\n{self.exchange()}*{pointer} += 2;\n"
        test = self.agreed() if is_same else self.pick(*SOME_AGREE)
        return self.pick("", "", f"if ({test}) ") + f"{name} += {self.value(is_same)};\n"

    def exchange(self) -> str:
        other = self.pick("(t + 1) % live", "live - 1 - t", "(t + 517) % live", "0")
        return self.pick(f"s[t] = v; __syncthreads(); MIX(s[{other}]); WAIT;\n",
                         f"MIX(pass{self.seed}(s, v + {self.value(False)}, {other}));\n",
                         f"MIX(__syncthreads_{self.pick('count', 'or', 'and')}(v % 701));\n")

    def jump(self) -> str:
        leave = "{ out[mine] = v; return; }"
        jump = self.pick(leave, *(["break;", "continue;"] * 2 if self.counters else []))
        if jump == leave and self.chance(0.5):
            return f"for (int j = 0; j < 2; j++) if (j && ({self.agreed()})) {leave}\n"
        return f"if ({self.agreed()}) {jump}\n"

    def loop(self, depth: int) -> str:
        counter, limit = f"r{depth}", self.pick("2", "n", "data[n] % 3")
        self.counters.append(counter)
        body = self.block(depth + 1)
        self.counters.pop()
        return self.pick(f"for (int {counter} = 0; {counter} < {limit}; {counter}++) {body}",
                         f"{{ int {counter} = 0; while ({counter}++ < {limit}) {body} MIX({counter}); }}\n",
                         f"{{ int {counter} = 0; do {body} while (++{counter} < {limit}); }}\n")

    def block(self, depth: int) -> str:
        outer = dict(self.variables)
        taken: set[str] = set()
        text = ""
        for _ in range(self.pick(3, 4, 5) + 3 * (depth == 0)):
            kind = self.random.random()
            if kind < 0.22:
                text += self.declaration(taken)
            elif kind < 0.42:
                text += self.change()
            elif kind < 0.57 and depth < 2:
                text += self.loop(depth)
            elif kind < 0.69 and depth < 2:
                text += f"if ({self.agreed()}) {self.block(depth + 1)}"
                text += f"else {self.block(depth + 1)}" if self.chance(0.5) else ""
            elif kind < 0.8 and depth > 0:
                text += self.jump()
            else:
                text += self.exchange()
        text += "".join(f"MIX({name});\n" for name in sorted(self.variables))
        self.variables = outer
        return f"{{\n{text}}}\n"


def text_of(kernel: Kernel, grid: str = "2", wide: bool = False, is_small: bool = False) -> str:
    seed, (block, threads) = kernel.seed, kernel.pick(*LARGE_BLOCKS)
    if is_small:
        block, threads = "dim3(8, 4)", 32
    use = kernel.pick("MIX(w.weight[t] + w.tag);", "w.weight[t & 7] += t; MIX(w.weight[n] + w.bias);")
    return f"""__device__ int thread{seed}() {{
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}}
__device__ int brick{seed}() {{ return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }}
template <class E> __device__ E pass{seed}(E *s, E given, int from) {{
  s[thread{seed}()] = given;
  __syncthreads();
  const E taken = s[from];
  __syncthreads();
  return taken;
}}
__global__ void k{seed}(const int *data, int *out, {"Wide w, " * wide}int n) {{
__shared__ unsigned s[1024];
const int t = thread{seed}(), live = {threads - kernel.pick(0, 0, 5, 30)};
const int mine = brick{seed}() * 1024 + t;
if (t >= live) return;
unsigned v = t;
{use * wide}
{kernel.block(0)}out[mine] = v;
}}
unsigned run_k{seed}(int n) {{
int *data = filled(), *out = filled();
{"Wide w = {n, 'w'}; for (int i = 0; i < 70; i++) w.weight[i] = i * n;" * wide}
k{seed}<<<{grid}, {block}>>>(data, out, {"w, " * wide}n);
return digest(out, WORDS, data);
}}
"""


def make(seed: int) -> Sample:
    grid = "dim3(2, 3, n + 2)" if seed % 8 == 3 else "2"
    return Sample(text_of(Kernel(seed), grid, seed % 8 == 7, seed % 4 == 3), ("launch",))


FAMILY = Family("launches", make, ("launch",), quick=8, preamble=PREAMBLE)
