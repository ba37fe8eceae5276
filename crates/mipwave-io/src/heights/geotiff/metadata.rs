//! A band's no-data value, scale, offset and unit, from the three places where GDAL stores them.

use std::path::Path;

use roxmltree::Document;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::georeference::{self, VERTICAL_CRS_KEY, VERTICAL_UNITS_KEY};
use super::units;
use crate::Error;
use crate::heights::grid::LinearScale;
use crate::source::Source;
use crate::tiff_file::TiffFile;

const GDAL_METADATA_TAG: Tag = Tag::Unknown(42112);

#[derive(Default)]
pub(super) struct BandMetadata {
    pub nodata: Option<f32>,
    scale: Option<f64>,
    offset: Option<f64>,
    unit: Option<String>,
}

impl BandMetadata {
    /// Reads the GeoTIFF keys, then GDAL's tags, then its `.aux.xml` sidecar of `path`. Each
    /// overrides those before it. `band` counts from 0.
    pub fn read(file: &mut TiffFile<impl Source>, path: &Path, band: usize) -> Result<Self, Error> {
        let mut metadata = Self::default();
        if let Some([scale, offset]) = georeference::find_z_transform(file)? {
            metadata.scale = Some(scale);
            metadata.offset = Some(offset);
        }
        let unit_code = georeference::find_key(file, VERTICAL_UNITS_KEY);
        let crs_code = georeference::find_key(file, VERTICAL_CRS_KEY);
        metadata.unit = units::name_epsg_unit(unit_code, crs_code);

        let mut get_text = |tag| -> Result<_, Error> {
            Ok(file.find_tag(tag)?.map(Value::into_string).transpose()?)
        };
        if let Some(text) = get_text(Tag::GdalNodata)? {
            metadata.set_property("nodatavalue", &text)?;
        }
        if let Some(xml) = get_text(GDAL_METADATA_TAG)? {
            let sample = band.to_string();
            for item in parse_xml(&xml, "GDAL metadata")?.root_element().children() {
                if item.attribute("sample") == Some(&sample) {
                    let role = item.attribute("role").unwrap_or_default();
                    metadata.set_property(role, item.text().unwrap_or_default())?;
                }
            }
        }
        let sidecar_path = path.with_added_extension("aux.xml");
        if sidecar_path.is_file() {
            let bytes = std::fs::read(sidecar_path)?;
            metadata.read_sidecar(&String::from_utf8_lossy(&bytes), band)?;
        }
        Ok(metadata)
    }

    /// The conversion from stored values to meters, if the file declares any part of one.
    pub fn to_meters(&self) -> Result<Option<LinearScale>, Error> {
        let meters_per_unit = self.unit.as_deref().map(units::parse_unit).transpose()?.flatten();
        let is_declared = meters_per_unit.or(self.scale).or(self.offset).is_some();
        let meters_per_unit = meters_per_unit.unwrap_or(1.0);
        Ok(is_declared.then(|| LinearScale {
            scale: self.scale.unwrap_or(1.0) * meters_per_unit,
            offset: self.offset.unwrap_or(0.0) * meters_per_unit,
        }))
    }

    fn read_sidecar(&mut self, xml: &str, band: usize) -> Result<(), Error> {
        let document = parse_xml(xml, ".aux.xml")?;
        let band_number = (band + 1).to_string();
        let bands = document.root_element().children();
        bands
            .filter(|node| node.attribute("band") == Some(&band_number))
            .flat_map(|node| node.children())
            .try_for_each(|node| {
                self.set_property(node.tag_name().name(), node.text().unwrap_or(""))
            })
    }

    /// Sets the property that a sidecar's element or a metadata item's role names, if any.
    fn set_property(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let name = name.to_ascii_lowercase();
        let parse_number = |is_valid: fn(f64) -> bool| {
            text.trim().parse().ok().filter(|&number| is_valid(number)).ok_or_else(|| {
                Error::invalid_data("TIFF", format_args!("its {name} {text:?} is not a number"))
            })
        };
        match name.as_str() {
            "nodatavalue" => self.nodata = Some(parse_number(|_| true)? as f32),
            "scale" => self.scale = Some(parse_number(f64::is_finite)?),
            "offset" => self.offset = Some(parse_number(f64::is_finite)?),
            "unittype" => self.unit = Some(text.to_owned()),
            _ => {}
        }
        Ok(())
    }
}

fn parse_xml<'a>(xml: &'a str, name: &'static str) -> Result<Document<'a>, Error> {
    Document::parse(xml).map_err(|error| Error::invalid_data(name, error))
}
