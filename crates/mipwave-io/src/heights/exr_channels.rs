//! Choosing the part and channel of an OpenEXR file that hold the heights.

use exr::meta::header::Header;

use crate::Error;

/// A part, layer or channel with one of these names is preferred to the others.
const HEIGHT_NAMES: [&str; 5] = ["height", "heights", "heightmap", "heightfield", "elevation"];

/// Indices into a file's headers, and into that header's channels.
pub(super) struct Selection {
    pub part: usize,
    pub height: usize,
    /// G and B beside a `height` that is R. They must agree with it.
    pub green_and_blue: Vec<usize>,
    pub alpha: Option<usize>,
}

struct Channel {
    part: usize,
    index: usize,
    /// The part's name, or else its index.
    part_name: String,
    /// The text before the last dot of the channel's name, as `Combined` in `Combined.R`.
    layer: String,
    base_name: String,
    /// The name to show and to select by: `part/layer.base_name`, without a lone part.
    qualified_name: String,
}

impl Channel {
    fn is_named(&self, base_name: &str) -> bool {
        self.base_name.eq_ignore_ascii_case(base_name)
    }

    /// Whether `name` is that of the channel, its layer or its part.
    fn is_within(&self, name: &str) -> bool {
        let innermost_layer = self.layer.rsplit('.').next().unwrap_or_default();
        [&self.base_name, &self.layer, innermost_layer, &self.part_name]
            .iter()
            .any(|scope| scope.eq_ignore_ascii_case(name))
    }

    fn find_sibling<'a>(&self, channels: &'a [Self], base_name: &str) -> Option<&'a Self> {
        channels.iter().find(|other| {
            other.is_named(base_name) && other.part == self.part && other.layer == self.layer
        })
    }
}

/// Takes the channel that `requested` names. Otherwise takes the file's only image, counting R, G
/// and B as one and alpha as none, or else the only one that is named as heights.
pub(super) fn select(headers: &[Header], requested: Option<&str>) -> Result<Selection, Error> {
    let channels = list_channels(headers);
    let list_names = || channels.iter().map(|channel| channel.qualified_name.clone()).collect();
    let is_image = |channel: &&Channel| {
        let follows_red = (channel.is_named("G") || channel.is_named("B"))
            && channel.find_sibling(&channels, "R").is_some();
        channels.len() == 1 || !(channel.is_named("A") || follows_red)
    };
    let exact_match = channels.iter().find(|channel| Some(&*channel.qualified_name) == requested);
    let mut candidates: Vec<_> = channels.iter().filter(is_image).collect();
    match requested {
        _ if exact_match.is_some() => candidates = Vec::from_iter(exact_match),
        Some(name) => candidates.retain(|channel| channel.is_within(name)),
        None if candidates.len() > 1 => {
            candidates.retain(|channel| HEIGHT_NAMES.iter().any(|name| channel.is_within(name)));
        }
        None => {}
    }
    let height = match (&candidates[..], requested) {
        (&[height], _) => height,
        ([], Some(name)) => {
            return Err(Error::ChannelNotFound { name: name.to_owned(), channels: list_names() });
        }
        _ => return Err(Error::AmbiguousChannel { channels: list_names() }),
    };
    let find_sibling = |name| height.find_sibling(&channels, name).map(|sibling| sibling.index);
    let is_rgb = height.is_named("R") && exact_match.is_none();
    Ok(Selection {
        part: height.part,
        height: height.index,
        green_and_blue: ["G", "B"]
            .into_iter()
            .filter(|_| is_rgb)
            .filter_map(find_sibling)
            .collect(),
        alpha: find_sibling("A").filter(|&alpha| alpha != height.index),
    })
}

fn list_channels(headers: &[Header]) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (part, header) in headers.iter().enumerate() {
        let part_name = header.own_attributes.layer_name.as_ref();
        let part_name = part_name.map_or(part.to_string(), ToString::to_string);
        for (index, description) in header.channels.list.iter().enumerate() {
            let name = description.name.to_string();
            let (layer, base_name) = name.rsplit_once('.').unwrap_or(("", &name));
            let prefix = if headers.len() > 1 { format!("{part_name}/") } else { String::new() };
            channels.push(Channel {
                part,
                index,
                part_name: part_name.clone(),
                layer: layer.to_owned(),
                base_name: base_name.to_owned(),
                qualified_name: format!("{prefix}{name}").replace(char::is_control, "\u{fffd}"),
            });
        }
    }
    channels
}
