//! Reading and saving `mipwave.toml`.

use mipwave_assets::{Config, DropAmount, Options, PaletteSize, Status, plan_textures};

use crate::project::{Project, list_sources};

fn with_quality(quality: u8) -> Options {
    Options { quality: Some(quality), ..Options::default() }
}

#[test]
fn patterns_select_settings_and_exclusions() {
    let project = Project::with_images(
        "a.png|deep/a.png|deep/b_HD.PNG|deep/wip/x.png|own/a.png|ui/big/c.png|ui/c_hd.png|ui/d_hd.png|x.tif",
    );
    let rules = "\u{feff}exclude = ['wip/', '*.tif']\r
        defaults.quality = 50\r
        [files]\r
        '/ui/d_hd.png' = { quality = 1 }\r
        '/a.png' = { quality = 2 }\r
        'ui' = { lossless = true }\r
        '*_hd.png' = { quality = 90 }\r\n";
    project.write("art/mipwave.toml", rules);
    project.write("art/own/mipwave.toml", "");
    let lossless = Options { lossless: Some(true), ..Options::default() };
    let expected = [
        ("a.png", with_quality(2)),
        ("deep/a.png", with_quality(50)),
        ("deep/b_HD.PNG", with_quality(90)),
        ("own/a.png", Options::default()),
        ("ui/big/c.png", lossless),
        ("ui/c_hd.png", with_quality(90)),
        ("ui/d_hd.png", with_quality(1)),
    ];
    let textures = plan_textures(project.path("art")).unwrap();
    let actual: Vec<_> =
        textures.into_iter().map(|texture| (texture.source, texture.options)).collect();
    assert_eq!(actual, expected.map(|(path, options)| (path.into(), options)));
    for (path, options) in expected {
        assert_eq!(Config::load_options(project.path("art").join(path)).unwrap(), options);
    }
}

#[test]
fn patterns_accept_backslashes_and_any_letter_case() {
    let project = Project::with_images("a.png|wip/\u{e9}.png");
    for pattern in [r"wip\*.png", r"wip\\*.png", r".\wip\", r"\WIP", "**/\u{c9}.PNG", "e\u{301}.*"]
    {
        project.write("art/mipwave.toml", format!("exclude = ['{pattern}']"));
        assert_eq!(plan_textures(project.path("art")).unwrap().len(), 1, "{pattern}");
        project.write("art/mipwave.toml", format!("files.'{pattern}'.quality = 9"));
        let textures = plan_textures(project.path("art")).unwrap();
        assert_eq!([textures[0].options.quality, textures[1].options.quality], [None, Some(9)]);
    }
}

#[test]
fn upper_layer_overrides_conflicting_options() {
    let none = Options::default();
    let layers = [
        with_quality(9),
        Options { psnr: Some(40.0), palette: Some(PaletteSize::Limit(8)), ..none },
        Options { bpp: Some(2.0), max_weight: Some(1.0), ..none },
        Options { lossless: Some(true), ..none },
        Options { lossless: Some(false), ..none },
        Options { drop: Some(DropAmount::Count(5)), ..none },
        Options { drop: Some(DropAmount::Count(0)), palette: Some(PaletteSize::Off), ..none },
    ];
    for (upper, lower) in layers.iter().flat_map(|&upper| layers.map(|lower| (upper, lower))) {
        let merged = upper.over(lower);
        assert!(merged.validate().is_ok(), "{upper:?} over {lower:?}");
        assert_eq!(upper.over(merged), merged);
    }
}

#[test]
fn invalid_config_fails_the_build_and_names_its_line() {
    let project = Project::with_images("a.png");
    for (rules, error) in [
        ("\nexclud = []", "line 2: unknown field `exclud`"),
        ("[files.'*']\n\nqualty = 3", "line 3: unknown field `qualty`"),
        ("[defaults]\nkind = 'albedo'", "line 2: `albedo` is not one of color, data, normal"),
        ("\n[defaults]\nquality = 101", "line 2: quality must be from 1 to 100, not 101"),
        ("[defaults]\npsnr = 40\nbpp = 1", "line 1: psnr cannot be combined with bpp"),
        ("[defaults]\ndrop = 'half'", "line 2: `half` is not a count"),
        ("\nexclude = ['[']", "line 2: error parsing glob"),
        (
            "\nexclude = [\"art\\textures\"]",
            "line 2: the pattern \"art\\textures\" has a control character",
        ),
        ("\ncopy = ['../a']", "line 2: the pattern `../a` is outside"),
        ("\n[files.'C:\\art']", "line 2: the pattern `C:\\art` is outside"),
        ("\n\n[defaults", "line 3: "),
    ] {
        project.write("art/mipwave.toml", rules);
        let message = project.create_build().run().unwrap_err().to_string();
        assert!(
            message.contains(&format!("mipwave.toml: {error}")) && !message.contains('\n'),
            "{message}"
        );
    }
    assert!(!project.path("out").exists());
}

#[test]
fn saving_keeps_the_rest_of_the_file() {
    let project = Project::with_images("ui/a.png|b.png");
    let before = "# Ours.\nexclude = [ 'wip' ]\n\n[files.\"/ui/a.png\"]\n# Why.\nwrap = true # It tiles.\n\
        lossless = true\n\n[files.'*']\nquality   = 5\n";
    let after = "# Ours.\nexclude = [ 'wip' ]\n\n[files.\"/ui/a.png\"]\n# Why.\nwrap = true # It tiles.\n\
        quality = 60\ndrop = \"12.5%\"\n\n[files.'*']\nquality   = 5\n\n[files.\"/b.png\"]\nquality = 7\n";
    let tuned = Options { drop: Some(DropAmount::Percent(12.5)), ..with_quality(60) };
    for line_end in ["\n", "\r\n"] {
        project.write("art/mipwave.toml", before.replace('\n', line_end));
        Config::save(&project.path("art/ui/a.png"), &tuned, &project.path("art/ui")).unwrap();
        Config::save(&project.path("art/b.png"), &with_quality(7), &project.path("art")).unwrap();
        let text = String::from_utf8(project.read("art/mipwave.toml")).unwrap();
        assert_eq!(text, after.replace('\n', line_end));
    }
}

#[test]
fn saved_entry_applies_to_only_that_image() {
    let project = Project::with_images("a[1] {x}.png|a1 x.png|d/a[1] {x}.png");
    let image = project.path("art/a[1] {x}.png");
    project.run();
    let path = Config::save(&image, &with_quality(7), &project.path("art")).unwrap();
    assert!(path.ends_with("art/mipwave.toml"));
    assert_eq!(list_sources(&project.run(), Status::Encoded), "a[1] {x}.png");

    for rules in ["files = { '*' = { quality = 5 } }", "files.'*'.quality = 5"] {
        project.write("art/mipwave.toml", rules);
        Config::save(&image, &with_quality(7), &project.path("art")).unwrap();
        assert_eq!(Config::load_options(&image).unwrap(), with_quality(7));
        assert_eq!(Config::load_options(project.path("art/a1 x.png")).unwrap(), with_quality(5));
    }
}

#[test]
fn utf_16_is_read_and_other_encodings_are_rejected() {
    let project = Project::with_images("é.png");
    let options = || Config::load_options(project.path("art/é.png"));
    let rules = "\u{feff}files.'é.png'.quality = 9".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("art/mipwave.toml", rules.collect::<Vec<_>>());
    assert_eq!(options().unwrap(), with_quality(9));
    project.write("art/mipwave.toml", b"files.'\xe9.png'.quality = 9");
    assert!(options().unwrap_err().to_string().ends_with("save it as UTF-8"));
}
