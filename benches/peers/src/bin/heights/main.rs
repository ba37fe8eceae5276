//! The height formats against zfp at the same rate, 16-bit heights and BC4, and wavelet storage
//! against SZ3 and LERC at the same error bound.
//!
//! The peers have no mips, so ours are encoded without them too.

mod dense;
mod range;
mod scale;
mod unorm;
mod wavelet;
mod world;
mod zfp;

use anyhow::Result;
use mipwave_heightmap::{Effort, ErrorStats, Format};
use peers::{Figures, Heightmap, Table};

fn main() -> Result<()> {
    peers::run_suite(
        peers::load_heightmaps,
        &[
            ("dense", dense::report),
            ("unorm", report_unorm),
            ("classic", report_classic),
            ("scale", |_| scale::report()),
            ("wavelet", wavelet::report),
            ("rays", world::report_rays),
            ("flight", world::report_flight),
        ],
    )
}

fn report_unorm(maps: &[Heightmap]) -> Result<()> {
    let columns = [("R16 RMS m", 5), ("R16 / dense8", 2), ("BC4 RMS m", 5), ("BC4 / dense4", 1)];
    let mut figures = Figures::new("Plain GPU formats", columns);
    for map in maps {
        let source = map.heights.as_view();
        let r16 = ErrorStats::compare(source, unorm::round_trip_r16(source)?.as_view())?.rms;
        let bc4 = ErrorStats::compare(source, unorm::round_trip_bc4(source)?.as_view())?.rms;
        let dense8 = dense::measure_error(source, Format::Dense8, Effort::Normal)?.rms;
        let dense4 = dense::measure_error(source, Format::Dense4, Effort::Normal)?.rms;
        figures.add_row(&map.name, [r16, r16 / dense8, bc4, bc4 / dense4]);
    }
    figures.print();
    Ok(())
}

fn report_classic(maps: &[Heightmap]) -> Result<()> {
    let mut table = Table::new(["classic", "max m", "mean m", "RMS m", "RMS / dense4's"]);
    for map in maps.iter().filter(|map| !map.heights.samples.iter().any(|height| height.is_nan())) {
        let source = map.heights.as_view();
        let classic = dense::measure_error(source, Format::Classic, Effort::Normal)?;
        let dense4 = dense::measure_error(source, Format::Dense4, Effort::Normal)?;
        table.add_row([
            map.name.clone(),
            format!("{:.5}", classic.max),
            format!("{:.7}", classic.mean),
            format!("{:.5}", classic.rms),
            format!("{:.2}", classic.rms / dense4.rms),
        ]);
    }
    println!("{table}");
    Ok(())
}
