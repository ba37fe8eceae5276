//! GLB files, and images in `data:` URIs and buffer views.

use base64::prelude::{BASE64_STANDARD, Engine};
use mipwave::io::decode_image;
use mipwave::texture::{Kind, decode};
use mipwave::{Extent, Limits, MipLevel};
use mipwave_assets::Status::{Encoded, Failed, Mirrored};
use mipwave_assets::plan_textures;
use serde_json::{Value, json};

use crate::project::{Project, assert_error, create_model, find_mipwave_uri, list_sources};

const EXTENSION_CHUNK: &[u8] = b"\x04\0\0\0XYZ\0data";

fn create_glb(model: &Value, binary: &[u8], extension_chunks: &[u8]) -> Vec<u8> {
    let create_chunk = |chunk_type: &[u8], data: &[u8], padding: u8| {
        let len = data.len().next_multiple_of(4);
        [&(len as u32).to_le_bytes(), chunk_type, data, &vec![padding; len - data.len()]].concat()
    };
    let json = create_chunk(b"JSON", model.to_string().as_bytes(), b' ');
    let binary = if binary.is_empty() { Vec::new() } else { create_chunk(b"BIN\0", binary, 0) };
    let len = (12 + json.len() + binary.len() + extension_chunks.len()) as u32;
    [b"glTF\x02\0\0\0".as_slice(), &len.to_le_bytes(), &json, &binary, extension_chunks].concat()
}

/// Returns the document and the binary chunk.
fn parse_glb(file: &[u8]) -> (Value, &[u8]) {
    let read_len = |offset| u32::from_le_bytes(file[offset..][..4].try_into().unwrap()) as usize;
    assert_eq!(read_len(8), file.len());
    let json_end = 20 + read_len(12);
    assert_eq!(json_end % 4, 0);
    let model = serde_json::from_slice(&file[20..json_end]).unwrap();
    (model, &file[json_end + 8..][..read_len(json_end)])
}

fn get_range<'a>(buffer: &'a [u8], range: &Value) -> &'a [u8] {
    let offset = range["byteOffset"].as_u64().unwrap_or(0) as usize;
    &buffer[offset..][..range["byteLength"].as_u64().unwrap() as usize]
}

fn to_data_uri(media_type: &str, bytes: &[u8]) -> Value {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)).into()
}

fn decode_data_uri(uri: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(uri.as_str().unwrap().split_once(',').unwrap().1).unwrap()
}

/// A model and its buffer 0, in which two images alternate with mesh, Draco and meshopt data.
fn create_embedded_model(project: &Project) -> (Value, Vec<u8>) {
    project.write_noise("color.png", 3);
    project.write_noise("gray.png", 1);
    let mut buffer = Vec::new();
    let mut append = |bytes: &[u8]| {
        buffer.resize(buffer.len().next_multiple_of(4), 0);
        buffer.extend(bytes);
        json!({ "buffer": 0, "byteOffset": buffer.len() - bytes.len(), "byteLength": bytes.len() })
    };
    let [color, mesh, gray, draco, meshopt] =
        [&project.read("color.png")[..], b"mesh", &project.read("gray.png"), b"draco", b"meshopt"]
            .map(&mut append);
    let decompressed = json!({
        "buffer": 1, "byteOffset": 900_000, "byteLength": 8,
        "extensions": { "EXT_meshopt_compression": meshopt },
    });
    let mut model = create_model("");
    model["buffers"] = json!([{ "byteLength": buffer.len() }, { "byteLength": 900_008 }]);
    model["bufferViews"] = json!([color, mesh, gray, draco, decompressed]);
    model["accessors"] = json!([{ "bufferView": 1 }, { "bufferView": 4 }]);
    model["meshes"] = json!([{ "primitives": [{ "extensions": {
        "KHR_draco_mesh_compression": { "bufferView": 3 },
    } }] }]);
    model["images"] = json!([
        { "bufferView": 0, "mimeType": "image/png", "name": "paint" },
        { "bufferView": 2, "mimeType": "image/png" },
    ]);
    model["textures"] = json!([{ "source": 0 }, { "source": 1 }]);
    model["materials"][0]["occlusionTexture"] = json!({ "index": 1 });
    (model, buffer)
}

#[track_caller]
fn assert_meshes_are_intact(converted: &Value, buffer: &[u8], original: &Value) {
    let views = &converted["bufferViews"];
    let meshopt = &views[4]["extensions"]["EXT_meshopt_compression"];
    for (range, expected) in [(&views[1], "mesh"), (&views[3], "draco"), (meshopt, "meshopt")] {
        assert_eq!(get_range(buffer, range), expected.as_bytes());
        assert_eq!(range["byteOffset"].as_u64().unwrap() % 4, 0);
    }
    for pointer in
        ["/accessors", "/meshes", "/materials", "/buffers/1", "/bufferViews/4/byteOffset"]
    {
        assert_eq!(converted.pointer(pointer), original.pointer(pointer), "{pointer}");
    }
    let declared_len = converted["buffers"][0]["byteLength"].as_u64().unwrap() as usize;
    assert!((declared_len..declared_len + 4).contains(&buffer.len()));
}

#[test]
fn glb_keeps_its_meshes_and_gets_fallbacks() {
    let project = Project::new();
    let (model, buffer) = create_embedded_model(&project);
    project.write("art/m.glb", create_glb(&model, &buffer, EXTENSION_CHUNK));
    assert_eq!(project.run().errors().count(), 0);
    assert_eq!(project.list_files("out"), "m.glb|m.glb.0.mwt|m.glb.1.mwt");
    assert_eq!(project.read_texture("out/m.glb.1.mwt").description().kind, Kind::Data);

    let file = project.read("out/m.glb");
    assert!(file.ends_with(EXTENSION_CHUNK) && file.len() < buffer.len() / 8);
    let (converted, binary) = parse_glb(&file);
    assert_meshes_are_intact(&converted, binary, &model);
    assert_eq!(converted["extensionsUsed"], json!(["MIPWAVE_texture"]));
    assert_eq!(converted["images"][3], json!({ "name": "paint", "uri": "m.glb.0.mwt" }));
    for index in 0..2 {
        assert_eq!(converted["textures"][index]["source"], index);
        let view_index = converted["images"][index]["bufferView"].as_u64().unwrap() as usize;
        let png = get_range(binary, &converted["bufferViews"][view_index]);
        let fallback = decode_image(png, &Limits::default()).unwrap();
        let texture = project.read(&format!("out/{}", find_mipwave_uri(&converted, index)));
        assert_eq!(fallback.extent(), Extent::new(32, 32));
        assert_eq!(fallback.texels(), decode(&texture, MipLevel(2)).unwrap().texels());
    }
}

#[test]
fn images_are_removed_from_data_and_file_buffers() {
    let project = Project::new();
    let (mut model, buffer) = create_embedded_model(&project);
    project.write("art/m.bin", &buffer);
    model["buffers"][0]["uri"] = "m.bin".into();
    project.write_model("art/file.gltf", &model);
    model["buffers"][0]["uri"] = to_data_uri("application/octet-stream", &buffer);
    project.write_model("art/data.gltf", &model);
    assert_eq!(project.run().errors().count(), 0);
    assert!(!project.path("out/m.bin").exists());

    let [file, data] = ["out/file.gltf", "out/data.gltf"].map(|name| project.read_model(name));
    assert_eq!(file["buffers"][0]["uri"], "file.gltf.0.bin");
    let compacted = project.read("out/file.gltf.0.bin");
    assert!(compacted.len() < 64);
    assert_meshes_are_intact(&file, &compacted, &model);
    assert_meshes_are_intact(&data, &decode_data_uri(&data["buffers"][0]["uri"]), &model);
}

#[test]
fn data_uris_convert_as_files_do() {
    let project = Project::with_model();
    let mut model = create_model("");
    model["images"][0]["uri"] = to_data_uri("image/png", &project.read("art/wall.png"));
    project.write_model("art/data.gltf", &model);
    project.write("art/data.glb", create_glb(&model, &[], &[]));
    assert_eq!(project.run().errors().count(), 0);
    for name in ["out/data.gltf.0.mwt", "out/data.glb.0.mwt"] {
        assert_eq!(project.read(name), project.read("out/wall.mwt"));
    }
    let fallback = &project.read_model("out/data.gltf")["images"][0]["uri"];
    let fallback = decode_image(&decode_data_uri(fallback), &Limits::default()).unwrap();
    assert_eq!(fallback.extent(), Extent::new(8, 8));
}

#[test]
fn image_bytes_stay_while_anything_else_refers_to_them() {
    let project = Project::new();
    let (original, buffer) = create_embedded_model(&project);
    let overlapping = json!({ "buffer": 0, "byteOffset": 100, "byteLength": 4 });
    for (key, value) in [
        ("extensions", json!({ "EXT_any": { "bufferView": 0 } })),
        ("extensions", json!({ "EXT_any": overlapping })),
        ("textures", json!([{ "source": 0 }, { "source": 1 }, { "source": 0 }])),
    ] {
        let mut model = original.clone();
        model[key] = value;
        project.write("art/m.glb", create_glb(&model, &buffer, &[]));
        assert_eq!(project.run().errors().count(), 0);
        let file = project.read("out/m.glb");
        let (converted, binary) = parse_glb(&file);
        assert!(binary.starts_with(&project.read("color.png")), "{}", model[key]);
        assert_meshes_are_intact(&converted, binary, &model);
        assert_eq!(find_mipwave_uri(&converted, 0), "m.glb.0.mwt");
    }
}

#[test]
fn each_embedded_image_has_its_own_settings_and_freshness() {
    let project = Project::new();
    let (mut model, buffer) = create_embedded_model(&project);
    project.write("art/m.glb", create_glb(&model, &buffer, &[]));
    project.run();
    project.write("art/mipwave.toml", "files.'m.glb/images/1'.max-size = 16");
    assert_eq!(list_sources(&project.run(), Encoded), "m.glb");
    assert_eq!(project.read_texture("out/m.glb.1.mwt").extent(), Extent::new(16, 16));
    for texture in plan_textures(project.path("art")).unwrap() {
        let source = texture.read_source(project.path("art")).unwrap();
        let output = project.read(&format!("out/{}", texture.output.display()));
        assert_eq!(source.encode(&texture.options).unwrap().0, output);
    }

    model["materials"][0].as_object_mut().unwrap().remove("occlusionTexture");
    project.write("art/m.glb", create_glb(&model, &buffer, &[]));
    let report = project.run();
    assert_eq!([Encoded, Mirrored].map(|status| list_sources(&report, status)), ["", "m.glb"]);
    assert_eq!(report.removed, ["m.glb.1.mwt"]);
}

#[test]
fn converted_models_pass_through_unchanged() {
    let project = Project::with_model();
    let (model, buffer) = create_embedded_model(&project);
    project.write("art/m.glb", create_glb(&model, &buffer, &[]));
    project.run();
    assert_eq!(project.run_between("out", "again").errors().count(), 0);
    for name in project.list_files("out").split('|') {
        assert_eq!(project.read(&format!("again/{name}")), project.read(&format!("out/{name}")));
    }
}

#[test]
fn invalid_glb_names_its_fault_and_keeps_the_last_output() {
    let project = Project::new();
    let (model, buffer) = create_embedded_model(&project);
    let file = create_glb(&model, &buffer, &[]);
    project.write("art/m.glb", &file);
    project.run();

    let with_bytes = |offset: usize, bytes: &[u8]| {
        [&file[..offset], bytes, &file[offset + bytes.len()..]].concat()
    };
    let with_value = |pointer: &str, value: Value| {
        let mut model = model.clone();
        *model.pointer_mut(pointer).unwrap() = value;
        create_glb(&model, &buffer, &[])
    };
    for (file, expected) in [
        (Vec::new(), "truncated GLB file: its header ends at byte 12, but it has 0 bytes"),
        (file[..file.len() - 1].to_vec(), "truncated GLB file: its content ends at byte"),
        (model.to_string().into_bytes(), "not a GLB file"),
        (with_bytes(4, &[1]), "it is GLB version 1"),
        (with_bytes(8, &[0; 4]), "its JSON chunk ends at byte 20, but it has 0 bytes"),
        (with_bytes(12, &[0xff; 4]), "its JSON chunk ends at byte 4294967315"),
        (with_bytes(16, b"BIN\0"), "its first chunk is not JSON"),
        (with_bytes(20, b"?"), "cannot read the glTF data"),
        (create_glb(&model, &[], &[]), "/buffers/0, which is missing or has no data"),
        (create_glb(&model, &buffer[..100], &[]), "but its data has 100 bytes"),
        (with_value("/bufferViews/0/byteOffset", json!(1e300)), "/bufferViews/0 ends at byte"),
        (with_value("/images/0/bufferView", json!(9)), "/bufferViews/9, which is missing"),
        (with_value("/images/0", json!({ "uri": "data:;base64,?" })), "/images/0 has an invalid"),
    ] {
        project.write("art/m.glb", file);
        assert_error(&project.run_with_prune(), "m.glb", expected);
        assert_eq!(project.list_files("out"), "m.glb|m.glb.0.mwt|m.glb.1.mwt");
    }

    project.write("art/m.glb", with_value("/images/0/bufferView", json!(1)));
    let report = project.run();
    assert_eq!(list_sources(&report, Failed), "m.glb|m.glb");
    assert!(report.errors().any(|error| error.contains("`m.glb/images/0`, which could not be")));
}

#[test]
fn values_of_the_wrong_type_do_not_panic() {
    let project = Project::new();
    let (original, buffer) = create_embedded_model(&project);
    project.write("art/mipwave.toml", "defaults.max-size = 4");
    for pointer in [
        "/buffers",
        "/buffers/0",
        "/buffers/0/byteLength",
        "/bufferViews",
        "/bufferViews/0",
        "/bufferViews/0/buffer",
        "/bufferViews/0/byteLength",
        "/bufferViews/1/byteOffset",
        "/bufferViews/1/byteLength",
    ] {
        for value in [json!(null), json!(0), json!(1e300), json!([0])] {
            let mut model = original.clone();
            *model.pointer_mut(pointer).unwrap() = value;
            project.write("art/m.glb", create_glb(&model, &buffer, &[]));
            assert!(project.run().errors().all(|error| error.contains("m.glb")), "{pointer}");
        }
    }
}
