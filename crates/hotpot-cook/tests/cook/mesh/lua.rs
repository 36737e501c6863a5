use std::fmt::Write;

use hotpot_cook::mesh::{Format, is_lua_mesh};

use super::support::*;

pub const COMMON: &str = "--[==[ a ramp ]] ]==]\nreturn {
  vertices = { -- three of them
    { position = { 0, 0, 0 }, color = { 1, 0.2, 0, 1 }, uv = { 0, 0 } }, -- corner
    { position = { 2, 0, 0 }, color = { 1, 0.2, 0, 1 }, uv = { 1, 0 } },
    { position = { 0, 3, -0 }, color = { 0, 0, 1, 1 }, uv = { 0, 1 } },
  },
  indices = { 0, 1, 2, },
}";

/// The same triangle as `COMMON`, with each vertex and the lists spelt another way.
fn spelt(vertex: &str, table: &str) -> String {
    let values = [
        ["0", "0", "1", ".2", "0", "0", "0"],
        ["2.0", "0", "1", "2e-001", "0", "1", "0"],
        ["0", "3", "0", "0", "1", "0", "1"],
    ];
    let names = ["$x", "$y", "$r", "$g", "$b", "$u", "$v"];
    let vertices = values.map(|values| {
        names.iter().zip(values).fold(vertex.to_owned(), |text, (name, value)| text.replace(name, value))
    });
    table.replace('@', &vertices.join(","))
}

#[test]
fn every_spelling_gives_the_same_mesh() {
    let expected = cook(Format::Lua, COMMON, "");
    let corner = corners_at(&expected, [2.0, 0.0, 0.0])[0];
    assert_eq!((corner.color, corner.uv, corner.normal), ([1.0, 0.2, 0.0, 1.0], [1.0, 1.0], Vec3::Z));
    for vertex in [
        "{pos={$x,$y,0},texcoord={$u,$v,0},color={$r,$g,$b}}",
        "{ x = $x, y = $y, z = 0, r = $r, g = $g, b = $b, a = 1, u = $u, v = $v, nx = 0, ny = 0, nz = 1 }",
        "{ UV = {$u,$v}, Position = {$x,$y,0}, Color = { Red = $r, Blue = $b, Green = $g, Alpha = 1 }, shading_group = 0 }",
    ] {
        for table in [
            "return{vertexData={@},indexArray={0,1,2}}",
            "\u{FEFF}Exported by a tool\r\nreturn { index = { { 0, 1, 2 } }, vertex = {@} }\r\n",
            "return { VertexCount = 3, IndexCount = 3, Vertices = {@}, Indices = { { w = 2, u = 0, v = 1 } } }",
            "return { vertexArray = {@}, elements = { 9, 1, 2, 3 }, indexOfFirstIndexToUse = 1, offsetToAddToEachIndex = -1 }",
        ] {
            let text = spelt(vertex, table);
            let cooked = cook(Format::Lua, &text, "");
            assert!(
                is_lua_mesh(text.as_bytes()) && cooked.bytes == expected.bytes && cooked.warnings.is_empty(),
                "{text}"
            );
        }
    }
    assert_eq!(
        cook(Format::Lua, spelt("{$x,$y,1.5e-016}", "return{vertices={@},indexData={0,1,2}}"), "")
            .summary
            .triangles,
        1
    );
}

#[test]
fn colours_count_to_255_only_when_they_clearly_do() {
    let color = |color: &str, settings| {
        let text =
            spelt(&format!("{{pos={{$x,$y,0}},color={{{color}}}}}"), "return{vertices={@},indices={0,1,2}}");
        triangles(&cook(Format::Lua, text, settings))[0][0].color
    };
    assert_eq!(color("255,51,0", ""), [1.0, 0.2, 0.0, 1.0]);
    assert_eq!(color("1.2,0.2,0,1", ""), [1.0, 0.2, 0.0, 1.0]);
    assert_eq!(color("1,0,0", "source-colors = 'byte'"), [1.0 / 255.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_bitangent_gives_the_tangent_its_sign() {
    for (vertex, sign) in [
        ("{x=$x,y=$y,z=0,nx=0,ny=0,nz=1,tx=1,ty=0,tz=0,btx=0,bty=-1,btz=0}", -1.0),
        ("{Position={$x,$y,0},Normal={0,0,1},Tangent={1,0,0},BiTangent={0,1,0}}", 1.0),
    ] {
        let cooked = cook(Format::Lua, spelt(vertex, "return{vertices={@},indices={0,1,2}}"), "");
        assert_eq!(triangles(&cooked)[0][0].tangent, [1.0, 0.0, 0.0, sign]);
    }
}

#[test]
fn materials_take_their_ranges() {
    let table = r#"return { vertices = {@}, elements = { {0,1,2}, {0,2,1} }, materials = {
        { baseColor = {0.8,0.4,0.1}, baseColorTexName = "", indexRange = {3,5} },
        { baseColorTexName = "art\\wood.png", vertexRange = {0,2}, indexRange = {0,2} } } }"#;
    let cooked = cook(Format::Lua, spelt("{position={$x,$y,0},mat=0}", table), "");
    assert!(
        triangles(&cooked).iter().all(|triangle| triangle[0].material == u32::from(cross(triangle).z > 0.0))
    );
    assert_eq!({ open(&cooked).materials()[0].factors.base_color }, [0.8, 0.4, 0.1, 1.0]);
    assert_warns(&cooked, "`art/wood.png` is missing");
}

#[test]
fn a_long_list_is_read_in_order_even_where_comments_look_like_vertices() {
    let list = |comment: &str| {
        let mut text = "return { vertices = {\n".to_owned();
        for x in 0..9000 {
            writeln!(text, "{{ position = {{ {x}, {}, 0 }} }}, {comment}", x % 2).unwrap();
        }
        (0..9000).fold(text + "}, indices = {", |text, index| text + &format!("{index},")) + "} }"
    };
    let expected = cook(Format::Lua, list(""), "");
    assert!(
        expected.summary.triangles == 3000
            && triangles(&expected).iter().all(|triangle| cross(triangle).z.abs() == 2.0)
    );
    for comment in
        ["-- { position = { 7, 7, 7 } }, { position = { 8, 8, 8 } },", "--[[ { position = { 7, 7, 7 } } } ]]"]
    {
        assert!(cook(Format::Lua, list(comment), "").bytes == expected.bytes);
    }
    assert_refused(Format::Lua, list("").replace("{ 8000, 0", "{ 8000 0"), "in:8002:", "expected `,` or `}`");
}

#[test]
fn code_is_named_and_never_run() {
    for (code, words) in [
        ("{ 2 * 1, 0, 0 }", "arithmetic"),
        ("{ size, 0, 0 }", "variables such as `size`"),
        ("{ os.execute('x'), 0, 0 }", "function calls such as `os.execute`"),
        ("{ ['x'] = 2 }", "keys in brackets"),
        ("{ 2; 0; 0 }", "`;`"),
        ("{ 0x2, 0, 0 }", "hexadecimal"),
    ] {
        let text = COMMON.replace("{ 2, 0, 0 }", code);
        assert_refused(Format::Lua, &text, "in:5:", words);
        assert!(!is_lua_mesh(text.as_bytes()));
    }
    for script in [
        "local t = {}\nreturn t",
        "return { speed = 3 }",
        "return { vertices = 3, indices = 3 }",
        "print('hi')",
        "",
    ] {
        assert!(!is_lua_mesh(script.as_bytes()), "{script}");
    }
}

#[test]
fn faults_are_refused_at_their_line() {
    assert_refused(Format::Lua, COMMON.replace("0, 1, 2,", "1, 2, 3"), "in:8:", "index 3 is out of range");
    assert_refused(Format::Lua, COMMON.replace("0, 1, 2,", "0, 1, 1.5"), "in:8:", "out of range");
    assert_refused(Format::Lua, COMMON.replace("0, 1, 2,", "0, 1"), "in:8:", "whole triangles");
    assert_refused(Format::Lua, COMMON.replace("2, 0, 0", "2, 0, 1e99"), "in:5:", "finite");
    assert_refused(Format::Lua, COMMON.replace("2, 0, 0", "2, 0, nan"), "in:5:", "finite");
    assert_refused(Format::Lua, format!("return {}", "{".repeat(100_000)), "in:1:", "nested");
    assert_refused(Format::Lua, &COMMON[..150], "in:5:", "the file ends");
    assert!(is_lua_mesh(&COMMON.as_bytes()[..150]), "a build should report it, not copy it");
}
