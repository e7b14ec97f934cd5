"""Runs PTX instructions on the libcuda.so.1 that the loader finds, and prints a digest of each one's results.

A GPU and softgpu should print the same lines.

Usage: instructions.py [FILE]   also writes every operand and result to FILE, to help find a difference
"""

import ctypes
import hashlib
import itertools
import math
import random
import re
import struct
import sys

THREADS = 1024
FORMS_IN_A_KERNEL = 40
ROUNDINGS = "rn|rz|rm|rp"
INTEGERS = "u16|s16|u32|s32|u64|s64"
FLOATS = "f32|f64"
HALVES = "f16|f16x2"
ORDERED = "eq|ne|lt|le|gt|ge"
UNORDERED = "equ|neu|ltu|leu|gtu|geu|num|nan"

# Each pattern stands for all choices among its alternatives. The letters after it give the types of the
# result and the operands: t for the last type in the name, d for the first, w for twice t, u for a small u32,
# and p for a predicate. The letter n is t without the value 0, and m is the mask of a whole warp.
PATTERNS = f"""
add|sub|min|max . {INTEGERS} : ttt
div|rem . {INTEGERS} : ttn
add|sub . sat . s32 : ttt
mul . lo|hi . {INTEGERS} : ttt
mad . lo|hi . {INTEGERS} : tttt
mul . wide . u16|s16|u32|s32 : wtt
mad . wide . u16|s16|u32|s32 : wttw
mul24 . lo|hi . u32|s32 : ttt
mad24 . lo|hi . u32|s32 : tttt
sad . u32|s32|u64|s64 : tttt
abs|neg . s16|s32|s64 : tt
and|or|xor . b16|b32|b64 : ttt
and|or|xor . pred : ppp
not . pred : pp
not|cnot . b16|b32|b64 : tt
shl . b16|b32|b64 : ttu
shr . {INTEGERS} : ttu
shf . l|r . wrap|clamp . b32 : tttu
popc|clz . b32|b64 : ut
bfind . |shiftamt . u32|s32|u64|s64 : ut
brev . b32|b64 : tt
bfe . u32|s32|u64|s64 : ttuu
bfi . b32|b64 : tttuu
prmt . b32 : tttt
selp . b16|s32|u64|f32|f64 : tttp
slct . u32 . s32|f32 : dddt
add|sub|mul|div . {ROUNDINGS} . |ftz . f32 : ttt
add|sub|mul|div . {ROUNDINGS} . f64 : ttt
add|mul . sat . f32 : ttt
fma . {ROUNDINGS} . {FLOATS} : tttt
fma . rn . ftz|sat . f32 : tttt
rcp|sqrt . {ROUNDINGS} . {FLOATS} : tt
abs|neg . {FLOATS} : tt
abs|neg . ftz . f32 : tt
copysign|min|max . {FLOATS} : ttt
min|max . ftz|NaN . f32 : ttt
testp . finite|infinite|number|notanumber|normal|subnormal . {FLOATS} : pt
add|sub|mul . rn . |ftz|sat . {HALVES} : ttt
fma . rn . |relu . {HALVES}|bf16|bf16x2 : tttt
min|max . {HALVES}|bf16|bf16x2 : ttt
abs|neg . {HALVES}|bf16 : tt
setp . {ORDERED} . s16|u32|s32|s64|f16|{FLOATS} : ptt
setp . lo|ls|hi|hs . u64 : ptt
setp . {UNORDERED} . f16|{FLOATS} : ptt
setp . lt . and|or|xor . s32 : pttp
setp . eq|lt . ftz . f32 : ptt
set . lt|neu . u32|f32 . {FLOATS} : dtt
set . lt|neu . f16x2|u32 . f16x2 : dtt
set . lt . f16 . f16 : dtt
cvt . u16|s16|u32|s64 . u8|s8|s16|u32|s32|u64 : dt
cvt . sat . u8|s8|u16|s16|u32 . s32|u64|s64 : dt
cvt . rni|rzi|rmi|rpi . u16|s16|u32|s32|u64|s64 . {FLOATS} : dt
cvt . rni|rzi . s32|u16|s64 . f16 : dt
cvt . rni|rzi|rmi|rpi . f32 . f32 : dt
cvt . rni|rzi|rmi|rpi . f64 . f64 : dt
cvt . rni . f16 . f16 : dt
cvt . {ROUNDINGS} . f16|{FLOATS} . s32|u64|s64 : dt
cvt . {ROUNDINGS} . f16|f32 . f64 : dt
cvt . {ROUNDINGS} . f16 . f32 : dt
cvt . rn|rz . bf16 . f32 : dt
cvt . rn|rz . f16x2|bf16x2 . f32 : dtt
cvt . f64 . f32|f16 : dt
cvt . f32 . f16|bf16 : dt
cvt . ftz|sat . f32 . f32 : dt
shfl . sync . up|down|bfly|idx . b32 : ttuum
vote . sync . all|any|uni . pred : ppm
vote . sync . ballot . b32 : tpm
match . any . sync . b32|b64 : utm
redux . sync . add|min|max . u32|s32 : ttm
redux . sync . and|or|xor . b32 : ttm
"""

FLOAT_CODES = {"f16": "e", "f32": "f", "f64": "d"}
SPECIAL_FLOATS = [0.0, 1.0, 0.5, 1.5, 2.5, 3.0, 1e-3, 255.5, 32767.5, 65504.0, math.inf, math.nan]
SPECIAL_FLOATS += [
    2.0**power for power in (-1074, -1022, -149, -127, -126, -24, -15, 16, 31, 32, 63, 64, 127)
]


def forms():
    for line in PATTERNS.strip().splitlines():
        pattern, letters = line.split(" : ")
        for words in itertools.product(*(part.split("|") for part in pattern.split(" . "))):
            name = ".".join(word for word in words if word)
            named = re.findall(r"\.(pred|b?f16(?:x2)?|[bsuf]\d+)\b", name)
            wide = named[-1][0] + str(2 * bits_of(named[-1]))
            meaning = {"t": named[-1], "d": named[0], "w": wide, "u": "small", "p": "pred", "m": "mask"}
            yield name, [meaning.get(letter, f"nonzero {named[-1]}") for letter in letters]


def bits_of(kind):
    if kind in ("pred", "small", "mask") or kind.endswith("x2"):
        return 32
    return int(re.search(r"\d+", kind).group())


def float_bits(kind, value):
    if kind == "bf16":
        return float_bits("f32", value) >> 16
    try:
        return int.from_bytes(struct.pack(FLOAT_CODES[kind], value), "little")
    except OverflowError:
        return float_bits(kind, math.copysign(math.inf, value))


def draw(kind, source):
    """Returns an operand. It uses only getrandbits, whose numbers are the same in every Python."""

    def below(limit):
        return source.getrandbits(32) % limit

    bits = bits_of(kind)
    if kind.startswith("nonzero"):
        return draw(kind.split()[1], source) or 1
    if kind in ("pred", "small", "mask"):
        return {"pred": below(2), "small": below(72), "mask": 0xFFFFFFFF}[kind]
    if kind.endswith("x2"):
        return draw(kind[:-2], source) | draw(kind[:-2], source) << 16
    choice = below(3)
    if choice == 0:
        return source.getrandbits(bits)
    sign = 1 - 2 * below(2)
    if "f" not in kind:
        return (
            sign
            * (below(20) if choice == 1 else (1 << (bits - 1 - below(2) * below(bits))) - below(2))
            % (1 << bits)
        )
    return float_bits(
        kind, sign * (SPECIAL_FLOATS[below(len(SPECIAL_FLOATS))] if choice == 1 else below(10**6) / 997)
    )


def without_nan_payload(kind, value):
    """PTX does not say which NaN an instruction gives."""
    if kind.endswith("x2"):
        return (
            without_nan_payload(kind[:-2], value & 0xFFFF) | without_nan_payload(kind[:-2], value >> 16) << 16
        )
    if "f" not in kind:
        return value
    all_but_sign = (1 << (bits_of(kind) - 1)) - 1
    return all_but_sign if value & all_but_sign > float_bits(kind, math.inf) else value


class Table:
    """Holds a column of operands for each type and place in an instruction."""

    def __init__(self, all_forms):
        self.columns = {}
        for _, kinds in all_forms:
            for place, kind in enumerate(kinds[1:], 1):
                if (kind, place) not in self.columns:
                    source = random.Random(f"{kind} {place}")
                    self.columns[kind, place] = [draw(kind, source) for _ in range(THREADS)]

    def offset(self, kind, place):
        return 8 * THREADS * list(self.columns).index((kind, place))

    def as_bytes(self):
        return b"".join(struct.pack(f"{THREADS}Q", *column) for column in self.columns.values())


def ptx_for(batch, table):
    lines = [
        ".version 7.1\n.target sm_80\n.address_size 64",
        ".visible .entry run(.param .u64 from, .param .u64 to) {",
        ".reg .b64 %from, %to, %at; .reg .b32 %i, %j, %word; mov.u32 %i, %tid.x; mov.u32 %j, %ctaid.x;",
        "mad.lo.u32 %i, %j, 256, %i; mul.wide.u32 %at, %i, 8;",
        "ld.param.u64 %from, [from]; ld.param.u64 %to, [to];",
        "add.u64 %from, %from, %at; add.u64 %to, %to, %at;",
    ]
    for number, (name, kinds) in enumerate(batch):
        sizes = [max(bits_of(kind), 16) for kind in kinds]
        lines.append("{")
        for place, kind in enumerate(kinds):
            lines.append(f".reg .{'pred' if kind == 'pred' else f'b{sizes[place]}'} x{place};")
        for place, kind in enumerate(kinds[1:], 1):
            address = f"[%from+{table.offset(kind, place)}]"
            if kind == "pred":
                lines.append(f"ld.b32 %word, {address}; setp.ne.u32 x{place}, %word, 0;")
            else:
                lines.append(f"ld.b{sizes[place]} x{place}, {address};")
        lines.append(f"{name} {', '.join(f'x{place}' for place in range(len(kinds)))};")
        result = "%word" if kinds[0] == "pred" else "x0"
        if kinds[0] == "pred":
            lines.append("selp.u32 %word, 1, 0, x0;")
        lines.append(f"st.b{sizes[0]} [%to+{8 * THREADS * number}], {result}; }}")
    return "\n".join([*lines, "ret; }"])


class Driver:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        error = getattr(self.library, name)(*arguments)
        if error != 0:
            raise RuntimeError(f"{name} returned {error}")

    def upload(self, data):
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return address

    def run(self, batch, table, operands):
        module, function = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), ptx_for(batch, table).encode())
        self.call("cuModuleGetFunction", ctypes.byref(function), module, b"run")
        results = (ctypes.c_uint64 * (THREADS * len(batch)))()
        on_device = self.upload(bytes(results))
        arguments = (ctypes.c_void_p * 2)(ctypes.addressof(operands), ctypes.addressof(on_device))
        self.call("cuLaunchKernel", function, THREADS // 256, 1, 1, 256, 1, 1, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", results, on_device, ctypes.c_size_t(ctypes.sizeof(results)))
        return [results[start : start + THREADS] for start in range(0, len(results), THREADS)]


def main():
    all_forms = list(forms())
    table = Table(all_forms)
    driver = Driver()
    operands = driver.upload(table.as_bytes())
    details = []
    for start in range(0, len(all_forms), FORMS_IN_A_KERNEL):
        batch = all_forms[start : start + FORMS_IN_A_KERNEL]
        for (name, kinds), raw in zip(batch, driver.run(batch, table, operands), strict=True):
            results = [without_nan_payload(kinds[0], value) for value in raw]
            print(name, hashlib.sha256(struct.pack(f"{THREADS}Q", *results)).hexdigest()[:16])
            if len(sys.argv) > 1:
                columns = [table.columns[kind, place] for place, kind in enumerate(kinds[1:], 1)]
                details += [
                    f"{name} {' '.join(map(hex, row))}\n" for row in zip(*columns, results, strict=True)
                ]
    if len(sys.argv) > 1:
        with open(sys.argv[1], "w") as file:
            file.writelines(details)


if __name__ == "__main__":
    main()
