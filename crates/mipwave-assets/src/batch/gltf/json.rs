//! Accessors for glTF JSON that treat a value of the wrong type as absent.

use serde_json::{Map, Value};

/// Reads a non-negative integer, which glTF allows to be written as `1.0` or `1e0`.
pub fn as_integer(value: &Value) -> Option<usize> {
    let number = value.as_f64()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

pub fn iter_array(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn remove_property(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

/// The object `parent[key]`, which is created if it is absent. `parent` must be an object.
pub fn get_or_insert_object<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    if !parent[key].is_object() {
        parent[key] = Value::Object(Map::new());
    }
    &mut parent[key]
}

/// Appends `item` to the array `parent[key]`, which is created if it is absent, and returns its index.
pub fn push_item(parent: &mut Value, key: &str, item: Value) -> usize {
    if let Value::Array(items) = &mut parent[key] {
        items.push(item);
        return items.len() - 1;
    }
    parent[key] = Value::Array(vec![item]);
    0
}

/// Calls `visit` with every object in `value`, except those in `extras`.
pub fn visit_objects(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    if value.is_object() {
        visit(value);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit_objects(item, visit)),
        Value::Object(properties) => {
            for (_, property) in properties.iter_mut().filter(|(key, _)| *key != "extras") {
                visit_objects(property, visit);
            }
        }
        _ => {}
    }
}
