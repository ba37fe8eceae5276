//! The block encoders alone, against etcpak, bc7f, astcenc and libsquish's cluster fit.
//!
//! Every encoder gets the same texels. PSNR covers the channels that the format stores.

use anyhow::Result;
use ctt_bc7f::bindings::cPackBC7FlagDefault;
use ctt_etcpak::{Surface, bc1, bc3, bc4, bc5, eac_r, eac_rg, etc2_rgb, etc2_rgba};
use mipwave_blocks::{Level, Texels};
use mipwave_types::{Extent, Format, Image};
use peers::{Column, Figures, Texture, measure_seconds};

const ROUND_COUNT: usize = 3;
const BLOCK_DIMENSION: usize = Format::Bc7.block_dimension() as usize;

type Encode = fn(&Input, &mut [u8]);

/// Each table's title, its format, and the real-time peer.
const SPEED_PEERS: [(&str, Format, Encode); 9] = [
    ("BC1 against etcpak", Format::Bc1Opaque, |input, output| {
        bc1::compress_blocks_into(&input.as_surface(), output);
    }),
    ("BC3 against etcpak", Format::Bc3, |input, output| {
        bc3::compress_blocks_into(&input.as_surface(), output);
    }),
    ("BC4 against etcpak", Format::Bc4, |input, output| {
        bc4::compress_blocks_into(&input.as_surface(), output);
    }),
    ("BC5 against etcpak", Format::Bc5, |input, output| {
        bc5::compress_blocks_into(&input.as_surface(), output);
    }),
    ("BC7 against bc7f", Format::Bc7, |input, output| {
        ctt_bc7f::compress_blocks_into(&input.block_order, output, cPackBC7FlagDefault);
    }),
    ("ETC2 against etcpak", Format::Etc2, |input, output| {
        etc2_rgb::compress_blocks_into(&input.as_bgra_surface(), true, output);
    }),
    ("ETC2 RGBA against etcpak", Format::Etc2Rgba, |input, output| {
        etc2_rgba::compress_blocks_into(&input.as_bgra_surface(), true, output);
    }),
    ("EAC R11 against etcpak", Format::EacR11, |input, output| {
        eac_r::compress_blocks_into(&input.as_bgra_surface(), output);
    }),
    ("EAC RG11 against etcpak", Format::EacRg11, |input, output| {
        eac_rg::compress_blocks_into(&input.as_bgra_surface(), output);
    }),
];

fn main() -> Result<()> {
    peers::run_suite(peers::load_textures, &[("speed", report_speed), ("quality", report_quality)])
}

fn report_speed(textures: &[Texture]) -> Result<()> {
    let columns = [
        Column::new("Mtexel/s", 0),
        Column::new("peer", 0),
        Column::new("ratio", 2),
        Column::decibels("PSNR"),
        Column::decibels("peer's PSNR"),
        Column::decibels("gain"),
    ];
    for (title, format, encode_with_peer) in SPEED_PEERS {
        let mut figures = Figures::new(title, columns);
        for texture in textures {
            let input = Input::new(texture)?;
            let mut blocks = vec![0; format.image_bytes(input.texture.extent())];
            let mut peer_blocks = blocks.clone();
            let mut encode = || input.encode(format, &mut blocks);
            let mut encode_peer = || encode_with_peer(&input, &mut peer_blocks);
            let [speed, peer_speed] = measure_seconds(ROUND_COUNT, [&mut encode, &mut encode_peer])
                .map(|seconds| input.texture.to_throughput(seconds));
            let psnr = input.measure_psnr(format, &blocks)?;
            let peer_psnr = input.measure_psnr(format, &peer_blocks)?;
            let row = [speed, peer_speed, speed / peer_speed, psnr, peer_psnr, psnr - peer_psnr];
            figures.add_row(&texture.name, row);
        }
        figures.print();
    }
    Ok(())
}

/// These peers are offline encoders, so they are not timed.
fn report_quality(textures: &[Texture]) -> Result<()> {
    type EncodeImage = fn(&Image) -> Result<Vec<u8>>;
    let comparisons: [(_, _, EncodeImage); 2] = [
        ("BC1 against cluster fit", Format::Bc1Opaque, encode_cluster_fit),
        ("ASTC against astcenc", Format::Astc, peers::encode_with_astcenc),
    ];
    for (title, format, encode_with_peer) in comparisons {
        let mut figures =
            Figures::new(title, ["PSNR", "peer's PSNR", "gain"].map(Column::decibels));
        for texture in textures {
            let has_alpha = format.channel_count() == 4;
            let input =
                if has_alpha { Input::new(texture)? } else { Input::new(&texture.to_opaque()?)? };
            let mut blocks = vec![0; format.image_bytes(input.texture.extent())];
            input.encode(format, &mut blocks);
            let psnr = input.measure_psnr(format, &blocks)?;
            let peer_psnr = input.measure_psnr(format, &encode_with_peer(&input.texture.image)?)?;
            figures.add_row(&texture.name, [psnr, peer_psnr, psnr - peer_psnr]);
        }
        figures.print();
    }
    Ok(())
}

/// `texpresso` is a port of libsquish. Uniform channel weights minimize the squared error.
fn encode_cluster_fit(image: &Image) -> Result<Vec<u8>> {
    peers::get_or_compute("texpresso 2 BC1 cluster fit", &[image], || {
        let Extent { width, height } = image.extent();
        let params = texpresso::Params {
            algorithm: texpresso::Algorithm::ClusterFit,
            weights: texpresso::COLOUR_WEIGHTS_UNIFORM,
            weigh_colour_by_alpha: false,
        };
        let mut blocks = vec![0; Format::Bc1.image_bytes(image.extent())];
        let rgba = image.to_rgba();
        let [width, height] = [width, height].map(|dimension| dimension as usize);
        texpresso::Format::Bc1.compress(rgba.as_flattened(), width, height, params, &mut blocks);
        Ok(blocks)
    })
}

/// A texture cropped to whole blocks, as the peers require.
struct Input {
    texture: Texture,
    /// RGBA, row by row.
    row_order: Vec<u8>,
    /// BGRA, row by row, as the ETC2 and EAC encoders of etcpak take it.
    bgra: Vec<u8>,
    /// RGBA, block by block, as bc7f takes it.
    block_order: Vec<u8>,
}

impl Input {
    fn new(texture: &Texture) -> Result<Self> {
        let Extent { width, height } = texture.extent();
        let [width, height] = [width, height]
            .map(|dimension| (dimension as usize / BLOCK_DIMENSION).max(1) * BLOCK_DIMENSION);
        let texture = texture.tile_to(Extent::new(width as u32, height as u32))?;
        let rgba = texture.image.to_rgba().into_owned();
        let mut block_order = Vec::new();
        for strip in rgba.chunks(BLOCK_DIMENSION * width) {
            for left in (0..width).step_by(BLOCK_DIMENSION) {
                let rows = strip.chunks(width).map(|row| &row[left..][..BLOCK_DIMENSION]);
                block_order.extend(rows.flatten().flatten());
            }
        }
        let bgra = rgba.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect();
        Ok(Self { texture, bgra, row_order: rgba.into_flattened(), block_order })
    }

    fn as_surface(&self) -> Surface<'_> {
        let Extent { width, height } = self.texture.extent();
        Surface::new(&self.row_order, width, height)
    }

    fn as_bgra_surface(&self) -> Surface<'_> {
        let Extent { width, height } = self.texture.extent();
        Surface::new(&self.bgra, width, height)
    }

    fn encode(&self, format: Format, output: &mut [u8]) {
        let width = self.texture.extent().width as usize;
        let height = self.texture.extent().height as usize;
        let texels = Texels::new(&self.row_order, width, height, 4 * width).unwrap();
        let pitch = format.row_bytes(width);
        mipwave_blocks::encode(Level::new(), format, texels, output, pitch).unwrap();
    }

    fn measure_psnr(&self, format: Format, blocks: &[u8]) -> Result<f64> {
        peers::measure_psnr(&self.texture.image, format, blocks, format.channel_count())
    }
}
