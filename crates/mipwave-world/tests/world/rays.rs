//! Ray casts, against a search of every triangle.

use std::sync::LazyLock;

use mipwave_world::{Heights, MipLevel, Options, Placement, Ray, Terrain};
use proptest::prelude::*;

use crate::support::*;

const PLACEMENT: Placement = Placement { origin: [-300.0, 4000.0], spacing: [1.5, 2.0] };

/// Hills, a flat sea, holes, and walls that are one sample wide.
static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let coast = create_coast(300, 270);
    let map = create_map(300, 270, |x, y| {
        coast.get(x, y) + if x % 128 == 0 || y == 255 { 25.0 } else { 0.0 }
    });
    encode(&map, &Options { placement: PLACEMENT, ..Options::new(0.05) })
});
static DECODED: LazyLock<Heights> = LazyLock::new(|| decode(&FILE));
static TERRAIN: LazyLock<Terrain> = LazyLock::new(|| load(&FILE));

type Vector = [f64; 3];

fn subtract(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The Möller-Trumbore test for the triangle's upper side. Returns the distance and the normal.
fn intersect_triangle(ray: &Ray, [a, b, c]: [Vector; 3]) -> Option<(f64, Vector)> {
    let [ab, ac, offset] = [b, c, ray.origin].map(|point| subtract(point, a));
    let [p, q] = [cross(ray.direction, ac), cross(offset, ab)];
    let determinant = dot(ab, p);
    let [u, v, t] = [dot(offset, p), dot(ray.direction, q), dot(ac, q)].map(|x| x / determinant);
    let distance = t * dot(ray.direction, ray.direction).sqrt();
    let is_inside = u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9;
    (determinant > 0.0 && is_inside && (0.0..=ray.max_distance).contains(&distance))
        .then(|| (distance, cross(ab, ac)))
}

fn search_all_triangles(ray: &Ray) -> Option<(f64, Vector)> {
    let get_vertex = |x: u32, y: u32| {
        let [world_x, z] = PLACEMENT.to_world([x.into(), y.into()]);
        [world_x, DECODED.get(x, y).into(), z]
    };
    let cells = (0..269).flat_map(|y| (0..299).map(move |x| (x, y)));
    let triangles = cells.flat_map(|(x, y)| {
        let [right, below] = [get_vertex(x + 1, y), get_vertex(x, y + 1)];
        [[get_vertex(x, y), below, right], [get_vertex(x + 1, y + 1), right, below]]
    });
    triangles
        .filter_map(|triangle| intersect_triangle(ray, triangle))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

fn any_ray() -> impl Strategy<Value = Ray> {
    let get_component = |range| prop_oneof![5 => range, 1 => Just(0.0)];
    let origin = [-330.0..180.0, 20.0..130.0, 3970.0..4570.0];
    let direction = [get_component(-1.0..1.0), get_component(-0.5..0.1), get_component(-1.0..1.0)];
    let max_distance = prop_oneof![4 => Just(f64::INFINITY), 1 => 0.0..150.0];
    (origin, direction, max_distance).prop_map(|(origin, direction, max_distance)| Ray {
        origin,
        direction,
        max_distance,
    })
}

proptest! {
    #![proptest_config(proptest_config(300))]

    #[test]
    fn ray_casts_equal_a_search_of_every_triangle(ray in any_ray()) {
        let hit = TERRAIN.cast_ray(&ray);
        let expected = search_all_triangles(&ray);
        prop_assert_eq!(hit.is_some(), expected.is_some());
        if let (Some(hit), Some((distance, normal))) = (hit, expected) {
            prop_assert!((hit.distance - distance).abs() < 1e-6);
            prop_assert!(dot(hit.normal.map(f64::from), normal) / dot(normal, normal).sqrt() > 0.999_999);
            let [x, y, z] = hit.position;
            prop_assert!((f64::from(TERRAIN.triangle_height_at(x, z)) - y).abs() < 1e-4);
        }
    }
}

#[test]
fn rays_through_vertices_and_edges_never_slip_through() {
    let file =
        encode(&create_map(300, 300, |x, y| get_hill_height(x, y).max(40.0)), &Options::new(0.1));
    for terrain in [load(&file), load_partly(&file, |tile| tile.column == 0)] {
        for index in 0..4000 {
            let [x, z] = [0, 1].map(|seed| f64::from(224 + (hash(index, 0, seed) * 64.0) as u32));
            let target = [x, terrain.triangle_height_at(x, z).into(), z];
            let [dx, dz] = [index % 3, index / 3 % 3].map(|step| f64::from(step) - 1.0);
            let origin = [x - dx, target[1] + 30.0, z - dz];
            let ray = Ray { origin, direction: [dx, -30.0, dz], max_distance: f64::INFINITY };
            let hit = terrain.cast_ray(&ray).unwrap();
            assert!((hit.position[1] - target[1]).abs() < 0.3, "{ray:?}: {hit:?}");
        }
    }
}

#[test]
fn a_hit_names_the_level_that_is_resident() {
    let terrain = load_partly(&FILE, |tile| tile.column == 0);
    let cast_down =
        |x| Ray { origin: [x, 500.0, 4300.0], direction: [0.0, -2.0, 0.0], max_distance: 1e3 };
    assert_eq!(terrain.cast_ray(&cast_down(0.5)).unwrap().level, MipLevel(0));
    assert_eq!(terrain.cast_ray(&cast_down(120.5)).unwrap().level, MipLevel(1));
}

#[test]
fn invalid_rays_hit_nothing() {
    let valid =
        Ray { origin: [0.0, 500.0, 4300.0], direction: [0.0, -1.0, 0.0], max_distance: 1e3 };
    assert!(TERRAIN.cast_ray(&valid).is_some());
    for ray in [
        Ray { direction: [0.0; 3], ..valid },
        Ray { direction: [f64::INFINITY, -1.0, 0.0], ..valid },
        Ray { origin: [f64::NAN, 500.0, 4300.0], ..valid },
        Ray { max_distance: f64::NAN, ..valid },
        Ray { max_distance: -1.0, ..valid },
    ] {
        assert_eq!(TERRAIN.cast_ray(&ray), None, "{ray:?}");
    }
}
