"""Kernels that copy small structs in and out of a large array, for the form of
spill that moves only an array's end.
"""

from __future__ import annotations

from family import Dice, Family, Sample

PREAMBLE = """\
enum { T = 32, BLOCKS = 3 };
struct Mixed { short x; double y; };
typedef struct { unsigned char x, y; } Bytes;
template <class E> __device__ E made(unsigned v) { E e = E(); e.x = v % 100; e.y = v % 7; return e; }
template <class E> __device__ unsigned both(E e) { return (unsigned)e.x * 128 + (unsigned)e.y; }
"""

HAZARDS = ("member kept", "element kept", "member assigned", "copy assigned to")
SIZES = {"float4": 16, "double2": 16, "Mixed": 16, "int2": 8, "uchar4": 4, "Bytes": 2}


class Kernel(Dice):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.hazard = self.hazard_among(HAZARDS)
        self.element = self.pick(*SIZES)
        self.each = self.pick(16384, 16384, 17408, 24576) // SIZES[self.element] // 32
        self.is_flat = self.chance(0.5)

    def at(self, row: str, column: str = "t") -> str:
        text = f"a[({row}) * T + {column}]" if self.is_flat else f"a[{row}][{column}]"
        return self.pick(text, text, f"({text})")

    def own(self) -> str:
        """An element that no other thread touches in this phase."""
        return self.at(self.pick("j", f"{self.each - 1} - j", f"(j * 7 + n) % {self.each}"))

    def statement(self) -> str:
        own, other = self.own(), self.own()
        return self.pick(
            f"{own} = made<E>(v);",
            f"{{ const E old = {own}; {own} = {other}; {other} = old; }}",
            f"held = {own}; MIX(held.y);",
            f"held = {own} = made<E>(v + j); MIX(both(held));",
            f"{own} = {other} = held;",
            f"MIX({own}.x + {other}.y);",
            f"MIX(({own} = held).x);",
            f"MIX(both(v & 1 ? {own} : held));",
            f"MIX((v & 1 ? {own} : {other}).y);",
            f"{self.at(f'(unsigned){other}.x % {self.each}')} = {own};",
            f"v += sizeof({own}) + sizeof a;")

    def hazardous(self) -> str:
        own, change = self.at("0"), f"{self.at('0')} = made<E>(v + 101);"
        return {
            "member kept": f"{{ const __typeof__(held.x) &seen = {own}.x; {change} MIX(seen); }}",
            "element kept": f"{{ const E &seen = {own}; {change} MIX(seen.x); }}",
            "member assigned": f"{own}.x = 120;",
            "copy assigned to": f"({own} = held) = made<E>(5);",
        }.get(self.hazard, "")

    def text(self) -> str:
        name, each = f"k{self.seed}", f"for (int j = 0; j < {self.each}; j++)"
        changes = "\n".join(self.statement() for _ in range(self.pick(3, 4, 5)))
        return f"""template <class E>
__global__ void {name}(const int *data, int *out, int n) {{
__shared__ E a{f"[{self.each} * T]" if self.is_flat else f"[{self.each}][T]"};
const int t = threadIdx.x, me = blockIdx.x * T + t;
unsigned v = me;
E held = made<E>(v);
{each} {self.at("j")} = made<E>(data[me + j]);
{self.hazardous()}
{each} {{
{changes}
}}
WAIT;
{each} MIX(both({self.at("j", "T - 1 - t")}));
out[me] += v;
}}
unsigned run_{name}(int n) {{
int *data = filled(), *out = filled();
{name}<{self.element}><<<BLOCKS, T>>>(data, out, n);
return digest(out, BLOCKS * T, data);
}}
"""


def make(seed: int) -> Sample:
    kernel = Kernel(seed)
    return Sample(kernel.text(), ("spill-tail",), kernel.hazard)


FAMILY = Family("vectors", make, ("spill-tail",), quick=6, preamble=PREAMBLE, enforces_target=True)
