//! Renders the template of docs/benchmarks.md. The template's first comment lists its variables.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::mpsc;

use anyhow::{Context, Result, anyhow};
use minijinja::{Environment, Error, UndefinedBehavior, Value};

use super::plot::{self, Series};
use super::results::{self, Results, Table};
use crate::cargo;

const TEMPLATE: &str = "benches/benchmarks.md.jinja";
const PAGE: &str = "docs/benchmarks.md";
const MEAN_ROW: &str = "geometric mean";

/// Returns the path and contents of each plot and of the page. Paths are relative to the root.
pub fn render() -> Result<Vec<(String, String)>> {
    let template = fs::read_to_string(cargo::root().join(TEMPLATE))?;
    render_template(&template, &results::read_for_page()?)
        .with_context(|| format!("cannot render {PAGE}"))
}

fn render_template(
    template: &str,
    suites: &BTreeMap<String, Results>,
) -> Result<Vec<(String, String)>> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, results) in suites {
        environment.add_global(name.clone(), convert_suite(name, results));
    }
    let machines = BTreeSet::from_iter(suites.values().map(|results| results.machine.clone()));
    environment.add_global("machines", Vec::from_iter(machines));

    let (sender, plots) = mpsc::channel();
    environment.add_function("plot", move |name: String, title: String, series: Vec<Value>| {
        let series = series.iter().map(parse_series).collect::<Result<Vec<_>, Error>>()?;
        let path = format!("images/{name}.svg");
        let svg = plot::draw_svg(&title, &series);
        sender.send((format!("docs/{path}"), svg)).expect("the receiver outlives the rendering");
        Ok::<_, Error>(format!("![{title}]({path})"))
    });
    let page = environment.render_named_str(TEMPLATE, template, Value::UNDEFINED);
    let page = format!("{}\n", page.map_err(|error| anyhow!("{error:#}"))?.trim());
    let plots = plots.try_iter().map(|(path, svg)| Ok((path, svg?)));
    plots.chain([Ok((PAGE.to_owned(), page))]).collect()
}

/// Converts the template's `[label, column]`.
fn parse_series(pair: &Value) -> Result<Series, Error> {
    let cells = pair.get_item_by_index(1)?.get_attr("points")?.try_iter()?;
    let parse_point = |cell: Value| {
        Ok((cell.get_item_by_index(0)?.to_string(), cell.get_item_by_index(1)?.try_into()?))
    };
    let points = cells.map(parse_point).collect::<Result<_, Error>>()?;
    Ok(Series { label: pair.get_item_by_index(0)?.to_string(), points })
}

fn convert_suite(name: &str, results: &Results) -> Value {
    let source = format!("{} ([all results](../benches/results/{name}.md))", results.command);
    let tables = results.tables.iter().map(|table| (&*table.headings[0], convert_table(table)));
    create_map(tables.chain([("source", source.into())]))
}

fn convert_table(table: &Table) -> Value {
    let headings = table.headings.iter().enumerate().skip(1);
    let columns = headings.map(|(index, heading)| (&**heading, convert_column(table, index)));
    create_map(columns.chain([("whole", table.markdown.as_str().into())]))
}

/// A numeric cell. The page shows `text`, so it keeps the precision that the suite printed.
struct Cell<'a> {
    row_name: &'a str,
    text: &'a str,
    value: f64,
}

fn convert_column(table: &Table, index: usize) -> Value {
    let texts = table.rows.iter().filter_map(|row| Some((&*row[0], &**row.get(index)?)));
    let mut fields: Vec<(&str, Value)> = (texts.clone())
        .map(|(name, text)| (if name == MEAN_ROW { "mean" } else { name }, text.into()))
        .collect();
    let mut cells: Vec<Cell> = texts
        .filter(|&(name, _)| name != MEAN_ROW)
        .filter_map(|(row_name, text)| Some(Cell { row_name, text, value: text.parse().ok()? }))
        .collect();
    let points = cells.iter().map(|cell| vec![Value::from(cell.row_name), cell.value.into()]);
    fields.push(("points", points.collect::<Vec<_>>().into()));

    cells.sort_by(|left, right| left.value.total_cmp(&right.value));
    if let (Some(min), Some(max)) = (cells.first(), cells.last()) {
        let mut bounds = vec![min.text, max.text];
        bounds.dedup();
        fields.extend([
            ("count", cells.len().into()),
            ("min", min.text.into()),
            ("min_at", min.row_name.into()),
            ("max", max.text.into()),
            ("max_at", max.row_name.into()),
            ("median", cells[(cells.len() - 1) / 2].text.into()),
            ("range", bounds.join(" to ").into()),
        ]);
    }
    create_map(fields)
}

fn create_map<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    BTreeMap::from_iter(fields.into_iter().map(|(name, value)| (name.to_owned(), value))).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESULTS: &str = "- Command: `speed`\n- Machine: Any\n
| Speed | ratio | ratio |
|---|--:|--:|
| a<b | 10.0 | |
| c | 9.00 | 4 |
| **geometric mean** | 9.49 | 4 |";

    fn render_files(template: &str) -> Result<Vec<(String, String)>> {
        render_template(template, &BTreeMap::from([("suite".to_owned(), Results::parse(RESULTS)?)]))
    }

    #[test]
    fn statistics_come_from_the_cells() {
        let template = "{% set a, b = suite.Speed.ratio, suite.Speed['ratio 2'] %}\
            {{ a.mean }}, {{ a.range }}, {{ a.max_at }}, {{ a.c }}, {{ b.count }}, {{ b.range }}";
        assert_eq!(render_files(template).unwrap()[0].1, "9.49, 9.00 to 10.0, a<b, 9.00, 1, 4\n");
    }

    #[test]
    fn missing_result_is_an_error() {
        for missing in ["other.source", "suite.Other", "suite.Speed.other", "suite.Speed.ratio.d"] {
            assert!(render_files(&format!("{{{{ {missing} }}}}")).is_err(), "{missing}");
        }
    }

    #[test]
    fn plot_has_a_dot_for_each_value_and_for_the_legend() {
        let files =
            render_files("{{ plot('speed', 'Speed', [['ours', suite.Speed.ratio]]) }}").unwrap();
        let [(path, svg), (_, page)] = &files[..] else { panic!("not two files") };
        assert_eq!((&**path, &**page), ("docs/images/speed.svg", "![Speed](images/speed.svg)\n"));
        assert_eq!(svg.matches("<circle").count(), 3);
        assert!(svg.contains("a&lt;b"), "row names must be escaped");
    }
}
