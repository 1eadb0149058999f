"""WASI programs for tests: C compiled by Zig, and a bot in WebAssembly's text form, which costs nothing."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import wasmtime

import dominoes_kit

C_STARTER = (Path(dominoes_kit.__file__).parent / "starters" / "bot.c").read_text()

_FIRST_MOVE = r"""
(module
    (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (memory (export "memory") 8)
    (data (i32.const 16) "moves\":[" "hello\n")
    (global $end (mut i32) (i32.const 1024))
    (func $send (param $to i32) (param $from i32) (param $size i32)
        (i32.store (i32.const 0) (local.get $from))
        (i32.store (i32.const 4) (local.get $size))
        (drop (call $write (local.get $to) (i32.const 0) (i32.const 1) (i32.const 8))))
    (func $hello (call $send (i32.const 2) (i32.const 24) (i32.const 6)))
    (func $echo (call $send (i32.const 2) (i32.const 1024) (i32.sub (global.get $end) (i32.const 1024))))
    (func $sleep (param $milliseconds i64)
        (i64.store (i32.const 88) (i64.mul (local.get $milliseconds) (i64.const 1000000)))
        (drop (call $poll (i32.const 64) (i32.const 128) (i32.const 1) (i32.const 8))))
    (func (export "_start") (local $at i32) (local $size i32)
        (loop $more
            (i32.store (i32.const 0) (global.get $end))
            (i32.store (i32.const 4) (i32.const 4096))
            (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))
            (global.set $end (i32.add (global.get $end) (i32.load (i32.const 8))))
            (br_if $more (i32.load (i32.const 8))))
        BEFORE
        ;; The first list of moves in the line is `legal_moves`.
        (local.set $at (i32.const 1024))
        (loop $find
            (local.set $at (i32.add (local.get $at) (i32.const 1)))
            (br_if $find (i64.ne (i64.load (local.get $at)) (i64.load (i32.const 16)))))
        (local.set $at (i32.add (local.get $at) (i32.const 9)))
        (loop $quote
            (local.set $size (i32.add (local.get $size) (i32.const 1)))
            (br_if $quote (i32.ne (i32.load8_u (i32.add (local.get $at) (local.get $size))) (i32.const 34))))
        (call $send (i32.const 1) (local.get $at) (local.get $size))
        (call $send (i32.const 1) (i32.const 29) (i32.const 1))
        AFTER))
"""


def first_move_bot(before="", after=""):
    """Plays its first legal move. `before` and `after` are instructions, to be run around its answer.

    They may call `$hello` and `$echo`, which print a word and its input, `$sleep`, `$random` and `$exit`.
    """
    return bytes(wasmtime.wat2wasm(_FIRST_MOVE.replace("BEFORE", before).replace("AFTER", after)))


@cache
def c_bot(source=C_STARTER):
    """For drills: on a new machine Zig first compiles its C library."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bot.c").write_text(source)
        words = ["cc", "--target=wasm32-wasi", "-O2", "-s", "-o", "bot.wasm", "bot.c"]
        subprocess.run([sys.executable, "-m", "ziglang", *words], cwd=folder, check=True)
        return Path(folder, "bot.wasm").read_bytes()
