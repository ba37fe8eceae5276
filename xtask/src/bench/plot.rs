//! Draws a dot plot as SVG, with a row for each input file and a color for each series.

use anyhow::Result;
use plotters::prelude::*;

const WIDTH: u32 = 800;
const ROW_HEIGHT: u32 = 16;
/// The height of the title, the margins and the x axis.
const FRAME_HEIGHT: u32 = 80;
const DOT_RADIUS: u32 = 4;
const FONT: (&str, u32) = ("sans-serif", 15);
/// From the Okabe-Ito palette, which is distinguishable with color blindness.
const COLORS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];

pub struct Series {
    pub label: String,
    /// Each row's name and value.
    pub points: Vec<(String, f64)>,
}

/// The rows are those of the first series, with its largest value on top. The x axis starts at 0.
pub fn draw_svg(title: &str, all_series: &[Series]) -> Result<String> {
    let mut rows: Vec<_> = all_series.iter().take(1).flat_map(|series| &series.points).collect();
    rows.sort_by(|left, right| left.1.total_cmp(&right.1));
    let values = all_series.iter().flat_map(|series| &series.points).map(|point| point.1);
    // The space right of the largest value is for the legend.
    let x_range = 0.0..1.3 * values.fold(f64::EPSILON, f64::max);
    let row_count = rows.len() as i32;
    let get_row_name =
        |&index: &i32| rows.get(index as usize).map_or_else(String::new, |(name, _)| name.clone());

    let mut svg = String::new();
    {
        let size = (WIDTH, FRAME_HEIGHT + ROW_HEIGHT * (row_count as u32 + 1));
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(title, (FONT.0, 18))
            .margin(12)
            .x_label_area_size(24)
            .y_label_area_size(180)
            .build_cartesian_2d(x_range, -1..row_count)?;
        chart
            .configure_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(FONT)
            .x_label_formatter(&|&value| (value as f32).to_string())
            .y_labels(rows.len() + 2)
            .y_label_formatter(&get_row_name)
            .draw()?;
        for (series, color) in all_series.iter().zip(COLORS) {
            let dots = series.points.iter().filter_map(|(name, value)| {
                let index = rows.iter().position(|row| row.0 == *name)?;
                Some(Circle::new((*value, index as i32), DOT_RADIUS, color.filled()))
            });
            chart
                .draw_series(dots)?
                .label(&series.label)
                .legend(move |(x, y)| Circle::new((x + 12, y), DOT_RADIUS, color.filled()));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .background_style(WHITE)
            .label_font(FONT)
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
