//! The flags that select a block format and its carrier.

use mipwave::heightmap::{Carrier, Format};

#[derive(clap::Args)]
pub struct FormatFlags {
    /// A dense format, by its bits a sample
    #[arg(long, value_name = "8|4|2", value_parser = parse_bits, group = "format")]
    bits: Option<Format>,
    /// The classic format: a minimum, a maximum and 4-bit indices, at 8 bits a sample
    #[arg(long, group = "format")]
    classic: bool,
}

impl FormatFlags {
    pub fn format(&self) -> Option<Format> {
        self.bits.or(self.classic.then_some(Format::Classic))
    }
}

fn parse_bits(text: &str) -> Result<Format, &'static str> {
    text.parse().ok().and_then(Format::from_dense_bits).ok_or("use 8, 4 or 2")
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CarrierName {
    Integer,
    Float,
}

impl From<CarrierName> for Carrier {
    fn from(name: CarrierName) -> Self {
        match name {
            CarrierName::Integer => Self::Integer,
            CarrierName::Float => Self::Float,
        }
    }
}
