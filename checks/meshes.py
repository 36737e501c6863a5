#!/usr/bin/env python3
"""Every model of the corpus, judged by Khronos's validator, assimp, gltfpack and a glTF player."""

import json
import shutil
import struct
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gltf import Floats, Gltf, gap, validate
from support import Check, corpus, hotpot, run


DRACO = "KHR_draco_mesh_compression"


def models(*extensions: str, draco: bool = False) -> list[Path]:
    """The corpus's models of those kinds: those that hotpot reads, or else the Draco ones that it refuses."""
    listed = [path for path in corpus("meshes/**/*") if path.suffix.lower()[1:] in extensions]
    return [path for path in listed if (DRACO.encode() in path.read_bytes()) == draco]


def metres_in_unit(fbx: Path) -> float:
    """From the file's UnitScaleFactor, which is in centimetres."""
    after = fbx.read_bytes().split(b"UnitScaleFactor", 1)[1]
    if after.startswith(b'"'):
        return float(after.splitlines()[0].split(b",")[-1]) / 100
    return float(struct.unpack_from("<d", after, after.index(b"D") + 1)[0]) / 100


ALL = ("obj", "gltf", "glb", "fbx", "ply", "stl")


class Meshes(Check):
    def cook(self, model: Path, name: str, *settings: str) -> Path:
        out = self.scratch / f"{model.name}.{name}"
        hotpot("mesh", model, "-o", out, *settings)
        return out

    def decode(self, cooked: Path, extension: str) -> Path:
        out = cooked.with_name(f"{cooked.name}.{extension}")
        hotpot("decode", cooked, "-o", out)
        return out

    def info(self, model: Path, *settings: str) -> dict[str, Any]:
        return dict(json.loads(hotpot("info", self.cook(model, "hmesh", *settings), "--json").stdout))

    def by_assimp(self, model: Path) -> tuple[int, Floats]:
        """How many triangles with three distinct corners assimp draws, and the bounds of all that it draws."""
        out = self.scratch / "assimp.obj"
        run("assimp", "export", model, out, "-fobjnomtl", "-tri", "-ptv")
        lines = [line.split() for line in out.read_text().splitlines()]
        points = np.array([words[1:4] for words in lines if words[:1] == ["v"]], dtype=np.float64)
        faces = [[int(word.split("/")[0]) - 1 for word in words[1:]] for words in lines if words[:1] == ["f"]]
        count = sum(len({tuple(points[corner]) for corner in face}) == 3 for face in faces)
        return count, np.array([points.min(axis=0), points.max(axis=0)])

    def test_every_glb_is_valid(self) -> None:
        variants = [[], ["--vertices=float", "--tangents"], ["--batch", "--max-vertices=500"], ["--compress"]]
        files = []
        for model in models(*ALL):
            files += [self.cook(model, f"{index}.glb", *settings) for index, settings in enumerate(variants)]
            files.append(self.decode(self.cook(model, "hmesh", "--convention=d3d", "--lods=2", "--meshlets"), "glb"))
        validate(files)

    def test_draco_is_refused_by_name(self) -> None:
        (model, *_) = models("gltf", "glb", draco=True)
        self.assertIn(DRACO, hotpot("mesh", model, "-o", self.scratch / "out.glb", code=1).stderr)

    def test_triangles_and_bounds_agree_with_assimp(self) -> None:
        for model in models(*ALL):
            with self.subTest(model.name):
                # Without its skin, as assimp leaves a model in its bind pose.
                info = self.info(model, "--attributes=position")
                if "_6100_" in model.name:
                    # Too old for assimp, but the same cube is there in a later version.
                    model = model.with_name(model.name.replace("6100", "7500"))
                if info["points"] == info["vertices"]:
                    # assimp refuses a file with no faces.
                    self.assertIn(b"element vertex %d" % info["points"], model.read_bytes())
                    continue
                count, expected = self.by_assimp(model)
                if model.suffix == ".gltf" and "EXT_mesh_gpu_instancing" in model.read_text():
                    # assimp draws each node once, without its instances.
                    self.assertGreater(info["drawn_triangles"], 100 * count)
                    continue
                if model.suffix == ".fbx":
                    # assimp keeps the file's unit and axes.
                    expected = expected * metres_in_unit(model)
                    if model.name.startswith("max_") or "z_up" in model.name:
                        expected = np.sort(expected[:, [0, 2, 1]] * [1, 1, -1], axis=0)
                bounds = np.array([info["bounds"]["min"], info["bounds"]["max"]])
                self.assertEqual(info["drawn_triangles"], count)
                self.assertLess(abs(bounds - expected).max(), 1e-3 * np.ptp(expected, axis=0).max(), (bounds, expected))

    def test_an_fbx_character_moves_as_assimp_has_it(self) -> None:
        for model in corpus("meshes/fbx/*character*"):
            theirs = self.scratch / "assimp.glb"
            run("assimp", "export", model, theirs, "-fglb2")
            expected, cooked = Gltf(theirs), Gltf(self.cook(model, "glb", "--scale=100"))
            names = [clip["name"] for clip in cooked.root["animations"]]
            for clip, animation in enumerate(expected.root["animations"]):
                # assimp keeps a take's place on the timeline, where hotpot starts each at 0.
                start = min(expected.accessor(sampler["input"]).min() for sampler in animation["samplers"])
                posed = cooked.posed(names.index(animation["name"]), 0.25)
                self.assertLess(gap(expected.posed(clip, start + 0.25), posed), 0.01, (model.name, animation["name"]))

    def test_animated_models_pose_as_they_did(self) -> None:
        animated = [model for model in models("gltf", "glb") if "animations" in Gltf(model).root]
        self.assertGreaterEqual(len(animated), 5)
        for model in animated:
            exact = self.decode(self.cook(model, "hmesh", "--convention=d3d", "--up-axis=z", "--vertices=float"), "glb")
            source, cooked = Gltf(model), [(Gltf(exact), 1e-5), (Gltf(self.cook(model, "glb", "--batch")), 2e-3)]
            for clip in range(len(source.root["animations"])):
                with self.subTest(model.name, clip=clip):
                    for output, tolerance in cooked:
                        self.assertLess(gap(source.posed(clip, 0.37), output.posed(clip, 0.37)), tolerance)

    def test_made_tangents_agree_with_an_exporters(self) -> None:
        (helmet,) = corpus("meshes/gltf/FlightHelmet/*.gltf")
        bare = self.cook(helmet, "bare.glb", "--vertices=float", "--tangents=false")

        def tangents(model: Gltf) -> dict[bytes, Floats]:
            found: dict[bytes, Floats] = {}
            for mesh in model.root["meshes"]:
                own = {name: model.accessor(at) for name, at in mesh["primitives"][0]["attributes"].items()}
                found.update(zip(map(np.ndarray.tobytes, np.c_[own["POSITION"], own["TEXCOORD_0"]] + 0.0), own["TANGENT"]))
            return found

        given, made = tangents(Gltf(helmet)), tangents(Gltf(self.cook(bare, "glb", "--vertices=float")))
        agrees = [given[key][:3] @ made[key][:3] > 0.9 and given[key][3] == made[key][3] for key in made]
        self.assertGreater(np.mean(agrees), 0.97)

    def test_a_build_cooks_whole_models(self) -> None:
        source = self.scratch / "source"
        source.mkdir()
        for path in corpus("meshes/gltf/Fox.glb") + corpus("meshes/gltf/BoxWithSpaces/*") + corpus("meshes/fbx/*textured*"):
            shutil.copy(path, source)
        hotpot("build", source, "--platform", "desktop", "--platform", "bevy", "--out", self.scratch / "out")
        glbs = sorted(self.scratch.glob("out/bevy/*.glb"))
        self.assertEqual(len(glbs), 3)
        validate(glbs)
        usages = {}
        for model in self.scratch.glob("out/desktop/*.hmesh"):
            for material in json.loads(hotpot("info", model, "--json").stdout)["materials"]:
                for slot, path in (material["textures"] or {}).items():
                    texture = json.loads(hotpot("info", model.parent / path, "--json").stdout)
                    usages[model.stem, slot] = (texture["container"], texture["color_space"])
        self.assertEqual(usages["Fox", "base-color"], ("dds", "srgb"))
        self.assertEqual(usages["Box With Spaces", "normal"], ("dds", "linear"))
        self.assertEqual(usages["Box With Spaces", "metallic-roughness"], ("dds", "linear"))
        self.assertEqual(usages["maya_textured_cube_7500_binary", "base-color"], ("dds", "srgb"))

    def test_packed_maps_are_valid_and_assimp_finds_them(self) -> None:
        source = self.scratch / "source"
        (source / "Textures").mkdir(parents=True)
        Image.new("RGB", (16, 16), (200, 100, 50)).save(source / "Textures/color.png")
        for name, side, value in ("opacity", 8, 64), ("rough", 32, 100), ("metal", 16, 200), ("ambient", 16, 128):
            Image.new("L", (side, side), value).save(source / f"Textures/{name}.png")
        maps = {"Kd": "color", "Ks": "color", "bump": "color", "d": "opacity", "Pr": "rough", "Pm": "metal", "Ka": "ambient"}
        (source / "a.mtl").write_text("newmtl m\nNs 250\n" + "".join(f"map_{key} {name}.tga\n" for key, name in maps.items()))
        (source / "a.obj").write_text("mtllib old.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n")
        hotpot("build", source, "--platform", "godot", "--out", self.scratch / "out")
        built = self.scratch / "out/godot/a.glb"
        validate([built, self.cook(source / "a.obj", "glb"), self.decode(self.cook(source / "a.obj", "hmesh"), "glb")])

        # assimp's MTL names the texture that it found in each slot.
        run("assimp", "export", built, built.with_name("assimp.obj"))
        lines = [line.split() for line in built.with_name("assimp.mtl").read_text().splitlines()]
        (diffuse,) = [words[1] for words in lines if words[:1] == ["map_Kd"]]
        self.assertEqual(Image.open(built.parent / diffuse).convert("RGBA").getpixel((4, 4)), (200, 100, 50, 64))
        root = Gltf(built).root
        (material,) = root["materials"]
        texture = root["textures"][material["pbrMetallicRoughness"]["metallicRoughnessTexture"]["index"]]
        packed = np.array(Image.open(built.parent / root["images"][texture["source"]]["uri"]).convert("RGB"))
        self.assertEqual((material["alphaMode"], packed[4, 4, 1:].tolist()), ("BLEND", [100, 200]))

    def test_what_gltfpack_compresses_is_read(self) -> None:
        (fox,) = corpus("meshes/gltf/Fox.glb")
        theirs = self.scratch / "theirs.glb"
        run("gltfpack", "-i", fox, "-o", theirs, "-cc")
        self.assertLess(gap(Gltf(fox).posed(1, 0.5), Gltf(self.cook(theirs, "glb")).posed(1, 0.5)), 0.01)

    def test_compressed_views_use_the_codec_versions_of_the_extension(self) -> None:
        cooked = Gltf(self.cook(corpus("meshes/gltf/MeshPrimitiveModes.gltf")[0], "glb", "--compress"))
        packed = [view["extensions"]["EXT_meshopt_compression"] for view in cooked.root["bufferViews"]]
        headers = {view["mode"]: cooked.buffers[0][view["byteOffset"]] for view in packed}
        self.assertEqual(headers, {"ATTRIBUTES": 0xA0, "TRIANGLES": 0xE1, "INDICES": 0xD1})


if __name__ == "__main__":
    unittest.main()
