#!/usr/bin/env python3
"""The C++ encoders choose their own instruction set, so only an emulator can hold them to an older one."""

import unittest

from support import HOTPOT, Check, corpus, hotpot, run


class CppEncoders(Check):
    def test_the_bytes_are_the_same_on_older_cpus_and_more_threads(self) -> None:
        for format in "astc-4x4", "astc-8x8", "etc1s", "uastc":
            out = self.scratch / f"{format}.ktx2"
            command = ["texture", str(corpus("game/food_sprite.png")[0]), "--max-size", "64", "--format", format, "-o", str(out)]
            hotpot(*command, "-j", 1)
            expected = out.read_bytes()
            for emulator in [], ["qemu-x86_64", "-cpu", "qemu64"], ["qemu-x86_64", "-cpu", "Nehalem"]:
                out.unlink()
                done = run(*emulator, HOTPOT, *command, "-j", 4)
                self.assertEqual(done.stdout, "")
                self.assertEqual(out.read_bytes(), expected, f"{format} {emulator}")


if __name__ == "__main__":
    unittest.main()
