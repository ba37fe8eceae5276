//! The server of `mipwave tune`. `tests/browser` tests its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

struct Server {
    child: Child,
    host: String,
    token: String,
}

struct Response {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Server {
    fn start(sandbox: &Sandbox, input: &str) -> Self {
        Self::spawn(sandbox.command(&format!("tune {input}")))
    }

    fn spawn(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let parts: Vec<_> = address.split('/').collect();
        Self { child, host: parts[2].into(), token: parts[3].into() }
    }

    fn send(&self, request_line: &str, headers: &str, body: &str) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let request = format!(
            "{request_line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let head_length = bytes.windows(4).position(|window| window == b"\r\n\r\n").unwrap() + 4;
        let body = bytes.split_off(head_length);
        let head = String::from_utf8(bytes).unwrap();
        Response { status: head[9..12].parse().unwrap(), head, body }
    }

    fn get(&self, path: &str) -> Response {
        self.send(&format!("GET /{}/{path}", self.token), &format!("Host: {}", self.host), "")
    }

    fn post(&self, endpoint: &str, selection: Value) -> Response {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}", self.host);
        self.send(&format!("POST /{}/{endpoint}", self.token), &headers, &selection.to_string())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Response {
    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::with_fixtures(&["foliage_cutout.png"]);
    sandbox.write("art/leaf.png", sandbox.read("foliage_cutout.png"));
    sandbox.write("art/not_an_image.png", "text");
    sandbox
}

#[test]
fn preview_and_save_match_encode() {
    let sandbox = create_sandbox();
    sandbox.write("art/mipwave.toml", "# Comment.\n[defaults]\nlossless = true\n");
    let server = Server::start(&sandbox, "art");
    let selection = json!({ "mip": 1, "changes": { "quality": 30, "drop": "10%", "palette": 9 } });
    let preview = server.post("preview", selection.clone());
    let scores = server.post("scores", selection.clone());
    let measure = server.post("measure", selection.clone());
    assert_eq!(server.post("save", selection).status, 200);
    assert!(
        sandbox.read("art/mipwave.toml").starts_with(b"# Comment.\n[defaults]\nlossless = true\n")
    );
    assert_eq!(server.post("preview", json!({ "mip": 1 })).body, preview.body);

    sandbox.ok("encode art/leaf.png -o a.mwt");
    sandbox.ok("decode a.mwt -o a.png --mip 1");
    assert_eq!(preview.body, sandbox.image("a.png").texels());
    assert_eq!(measure.json()["bytes"], sandbox.read("a.mwt").len());
    assert_eq!(scores.json(), sandbox.json("compare art/leaf.png a.mwt --json")["levels"][1]);
    assert_eq!(server.post("source", json!({})).body, sandbox.image("art/leaf.png").texels());
    assert_eq!(server.post("source", json!({ "mip": 255 })).body.len(), 4);
}

#[test]
fn modified_image_is_read_again() {
    let sandbox = Sandbox::with_fixtures(&["foliage_cutout.png", "ui_panel.png"]);
    let server = Server::start(&sandbox, "ui_panel.png");
    let before = server.post("preview", json!({})).body;
    sandbox.write("ui_panel.png", sandbox.read("foliage_cutout.png"));
    let file = std::fs::File::options().write(true).open(sandbox.path("ui_panel.png")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_ne!(server.post("preview", json!({})).body, before);
}

#[test]
fn requests_need_the_token_host_and_origin() {
    let sandbox = create_sandbox();
    let server = Server::start(&sandbox, "art/leaf.png");
    let Server { host, token, .. } = &server;
    assert!(host.starts_with("127.0.0.1:"));
    assert_ne!(*token, Server::start(&sandbox, "art").token);
    assert!(server.get("").head.contains("frame-ancestors 'none'"));

    let foreign_host = host.replace("127.0.0.1", "other.test");
    for (path, headers, status) in [
        ("save".into(), format!("Host: {host}"), 404),
        (format!("{}/save", "0".repeat(32)), format!("Host: {host}"), 404),
        (format!("{token}/save"), format!("Host: {foreign_host}"), 403),
        (format!("{token}/save"), format!("Host: {host}\r\nOrigin: http://{foreign_host}"), 403),
        (format!("{token}/save"), format!("Host: {host}\r\nOrigin: null"), 403),
    ] {
        let response =
            server.send(&format!("POST /{path}"), &headers, r#"{"changes":{"quality":1}}"#);
        assert_eq!(response.status, status, "{path} with {headers}");
    }
    assert!(!sandbox.path("art/mipwave.toml").exists());
    server.post("save", json!({ "changes": { "quality": 1 } }));
    assert_eq!(sandbox.read("art/mipwave.toml"), b"[files.\"/leaf.png\"]\nquality = 1\n");
}

#[test]
fn only_listed_images_are_served() {
    let sandbox = create_sandbox();
    let server = Server::start(&sandbox, "art/leaf.png");
    assert_eq!(
        server.get("images").json(),
        json!([{ "id": 0, "name": "leaf.png", "revision": 0 }])
    );
    for path in ["leaf.png", "../foliage_cutout.png"] {
        assert_eq!(server.get(path).status, 404);
    }
    for endpoint in ["source", "preview", "scores", "measure", "save"] {
        for image in [json!(1), json!("not_an_image.png")] {
            assert_eq!(server.post(endpoint, json!({ "image": image })).status, 422);
        }
    }
}

#[test]
fn invalid_images_and_settings_report_their_cause() {
    let sandbox = create_sandbox();
    assert!(sandbox.error("tune art/not_an_image.png").contains("not_an_image.png: not a PNG"));
    sandbox.write("empty/notes.txt", "");
    assert!(sandbox.error("tune empty").contains("no images"));

    let server = Server::start(&sandbox, "art");
    let read_error =
        |endpoint, selection| String::from_utf8(server.post(endpoint, selection).body).unwrap();
    assert!(read_error("preview", json!({ "image": 1 })).contains("not_an_image.png: not a PNG"));
    assert!(read_error("save", json!({ "changes": { "quality": 0 } })).contains("from 1 to 100"));
    assert_eq!(server.post("preview", json!({})).status, 200);
}

#[test]
fn save_refuses_corrupt_and_deleted_images() {
    let sandbox = create_sandbox();
    let server = Server::start(&sandbox, "art");
    assert_eq!(server.post("preview", json!({})).status, 200);
    std::fs::remove_file(sandbox.path("art/leaf.png")).unwrap();
    for (image, name) in ["leaf.png", "not_an_image.png"].into_iter().enumerate() {
        let response = server.post("save", json!({ "image": image, "changes": { "quality": 9 } }));
        assert_eq!(response.status, 422);
        assert!(String::from_utf8(response.body).unwrap().contains(name));
    }
    assert!(!sandbox.path("art/mipwave.toml").exists());
}

#[test]
fn image_ids_are_stable_and_revisions_follow_changes() {
    let sandbox = create_sandbox();
    let server = Server::start(&sandbox, "art");
    sandbox.write("art/added.png", sandbox.read("foliage_cutout.png"));
    sandbox.write("art/mipwave.toml", "exclude = ['not_an_image.png']\ndefaults.quality = 9\n");
    let expected = json!([
        { "id": 2, "name": "added.png", "revision": 0 },
        { "id": 0, "name": "leaf.png", "revision": 1 },
    ]);
    assert_eq!(server.get("images").json(), expected);
    assert_eq!(server.get("images").json(), expected);
    let excluded = server.post("preview", json!({ "image": 1 }));
    assert!(String::from_utf8(excluded.body).unwrap().contains("deleted or excluded"));
}

#[test]
fn save_keeps_every_comment() {
    let sandbox = create_sandbox();
    let server = Server::start(&sandbox, "art/leaf.png");
    for (original, expected) in [
        ("# Only a comment.\n", "# Only a comment.\n\n[files.\"/leaf.png\"]\nquality = 9\n"),
        (
            "[files.a]\n[defaults]\nwrap = true\n# psnr = 40\n",
            "[files.a]\n[defaults]\nwrap = true\n# psnr = 40\n\n[files.\"/leaf.png\"]\nquality = 9\n",
        ),
        (
            "[files.'/leaf.png']\n# Above.\nlossless = true # Beside.\n# Below.\n",
            "[files.'/leaf.png']\n# Above.\n# Beside.\nquality = 9\n# Below.\n",
        ),
        (
            "[files.'/leaf.png']\nquality = 5 # Beside.\n",
            "[files.'/leaf.png']\nquality = 9 # Beside.\n",
        ),
        (
            "# Above.\nfiles.'/leaf.png'.psnr = 40 # Beside.\n",
            "# Above.\n# Beside.\nfiles.'/leaf.png'.quality = 9\n",
        ),
        (
            "[files]\n'/leaf.png' = { psnr = 40 } # Beside.\n",
            "[files]\n'/leaf.png' = { quality = 9 } # Beside.\n",
        ),
        (
            "[files]\n'/leaf.png' = {\n# Above.\npsnr = 40, # Beside.\n}\n",
            "[files]\n'/leaf.png' = {# Above.\nquality = 9 , # Beside.\n}\n",
        ),
    ] {
        sandbox.write("art/mipwave.toml", original);
        assert_eq!(server.post("save", json!({ "changes": { "quality": 9 } })).status, 200);
        assert_eq!(String::from_utf8(sandbox.read("art/mipwave.toml")).unwrap(), expected);
    }
}

#[cfg(unix)]
#[test]
fn save_follows_a_symlinked_config() {
    let sandbox = create_sandbox();
    sandbox.write("shared.toml", "");
    std::os::unix::fs::symlink("../shared.toml", sandbox.path("art/mipwave.toml")).unwrap();
    Server::start(&sandbox, "art/leaf.png").post("save", json!({ "changes": { "quality": 9 } }));
    assert!(sandbox.path("art/mipwave.toml").is_symlink());
    assert_eq!(sandbox.read("shared.toml"), b"[files.\"/leaf.png\"]\nquality = 9\n");
}

#[cfg(target_os = "linux")]
#[test]
fn failed_save_reports_its_cause_and_keeps_the_file() {
    use crate::limits::{restore_write_access, with_ulimit, without_write_access};

    let sandbox = create_sandbox();
    sandbox.write("art/mipwave.toml", "# Comment.\n");
    let save = |command| {
        let response = Server::spawn(command).post("save", json!({ "changes": { "quality": 1 } }));
        assert_eq!(
            (response.status, sandbox.read("art/mipwave.toml")),
            (422, b"# Comment.\n".into())
        );
        assert_eq!(sandbox.path("art").read_dir().unwrap().count(), 3);
        String::from_utf8(response.body).unwrap()
    };
    assert!(
        save(with_ulimit("-f 0", &sandbox, "tune art")).contains("mipwave.toml: File too large")
    );
    assert!(
        save(without_write_access("art", &sandbox, "tune art"))
            .contains("cannot write in its directory")
    );
    restore_write_access("art", &sandbox);
}
