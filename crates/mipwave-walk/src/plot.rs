//! Draws per-frame measurements as line charts in one SVG document.

use std::fmt;

use plotters::coord::Shift;
use plotters::prelude::*;

const CHART_WIDTH: u32 = 1000;
const CHART_HEIGHT: u32 = 200;
pub const STREAMING_COLOR: RGBColor = RGBColor(0x16, 0x68, 0xb3);
pub const EAGER_COLOR: RGBColor = RGBColor(0xc2, 0x45, 0x2d);

/// One value for each frame, and a horizontal line at the budget.
pub struct Chart<'a> {
    pub title: &'a str,
    pub values: &'a [f64],
    pub budget: f64,
    pub color: RGBColor,
}

/// Writes an SVG document with one of `charts` in each row.
pub fn write_svg(f: &mut fmt::Formatter, charts: &[Chart]) -> fmt::Result {
    let mut svg = String::new();
    // Drawing into a string does no I/O, and the layout is constant, so no error is expected.
    draw_charts(&mut svg, charts).map_err(|_| fmt::Error)?;
    f.write_str(&svg)
}

fn draw_charts(svg: &mut String, charts: &[Chart]) -> DrawResult<(), SVGBackend<'static>> {
    let size = (CHART_WIDTH, CHART_HEIGHT * charts.len() as u32);
    let root = SVGBackend::with_string(svg, size).into_drawing_area();
    root.fill(&WHITE)?;
    for (area, chart) in root.split_evenly((charts.len(), 1)).iter().zip(charts) {
        draw_chart(area, chart)?;
    }
    root.present()
}

fn draw_chart(
    area: &DrawingArea<SVGBackend, Shift>,
    &Chart { title, values, budget, color }: &Chart,
) -> DrawResult<(), SVGBackend<'static>> {
    let max_value = values.iter().copied().fold(1.1 * budget, f64::max);
    let mut context = ChartBuilder::on(area)
        .caption(format!("{title} (the budget is dashed)"), ("sans-serif", 16))
        .margin(10)
        .x_label_area_size(35)
        .y_label_area_size(50)
        .build_cartesian_2d(0..values.len(), 0.0..max_value)?;
    context.configure_mesh().disable_mesh().x_desc("frame").y_labels(5).draw()?;
    context.draw_series(LineSeries::new(values.iter().copied().enumerate(), color))?;
    let budget_line = [(0, budget), (values.len(), budget)];
    context.draw_series(DashedLineSeries::new(budget_line, 6, 6, BLACK.into()))?;
    Ok(())
}
