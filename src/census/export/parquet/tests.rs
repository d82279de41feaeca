use std::fs::File;
use std::path::Path;

use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::record::{Field, Row};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SCHEMA: Schema = Schema {
    name: "test",
    key: &[&[("push", Type::Integer)]],
    cycle: &[("place", Type::Integer), ("is_third", Type::Boolean)],
    rest: &[("n", Type::Integer), ("b", Type::Boolean), ("t", Type::Text), ("v", Type::Text)],
    varied: &["v"],
};

fn field(cell: &Cell) -> Field {
    match *cell {
        Cell::Integer(number) => Field::Long(number as i64),
        Cell::Boolean(truth) => Field::Bool(truth),
        Cell::Text(text) | Cell::Word(text) => Field::Str(text.into()),
        _ => Field::Null,
    }
}

fn read(path: &Path) -> Vec<Vec<Field>> {
    let reader = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let fields = |row: Row| row.into_columns().into_iter().map(|(_, field)| field).collect();
    reader.get_row_iter(None).unwrap().map(|row| fields(row.unwrap())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_library_reads_back_every_row(
        runs in prop::collection::vec(
            (prop::option::of((0..300_u64, "[ab]{0,2}")), prop_oneof![9 => 1..10_usize, 1 => 60..200_usize]),
            0..40,
        ),
        pushes in 0..5_u64,
    ) {
        let runs: Vec<Run<4>> = runs.iter().map(|(value, count)| (value.as_ref().map_or([Cell::Null; 4], |(n, text)| {
            let text = if n % 3 == 0 { Cell::Word(["a", "c"][text.len() % 2]) } else { Cell::Text(text) };
            [Cell::Integer(n * n), Cell::Boolean(n % 2 == 0), text, text]
        }), *count)).collect();
        let rows: Vec<_> = runs.iter().flat_map(|(cells, count)| vec![cells; *count]).collect();
        let cycle = (0..rows.len() as u64).map(|at| vec![Cell::Integer(at), Cell::Boolean(at % 3 == 0)]);
        let cycle: Vec<_> = cycle.collect();

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test");
        let mut writer = Writer::create(AtomicFile::create(&path).unwrap(), SCHEMA, &cycle, "{}").unwrap();
        let mut expected = Vec::new();
        for push in 0..pushes {
            let key = [Cell::Integer(push)];
            writer.push(&key, runs.iter().copied()).unwrap();
            if push == 1 && writer.rows > 0 {
                writer.end_group().unwrap();
            }
            for (cycle, rest) in cycle.iter().zip(&rows) {
                expected.push(key.iter().chain(cycle).chain(*rest).map(field).collect::<Vec<_>>());
            }
        }
        writer.finish().unwrap().commit().unwrap();

        prop_assert_eq!(read(&path), expected);
    }

    #[test]
    fn rows_that_are_given_by_kind_are_read_back_as_their_cells(
        pushes in prop::collection::vec(prop::collection::vec((0..20_u64, 1..9_usize), 0..20), 0..5),
    ) {
        let cells = |n: u64| {
            [Cell::Integer(n / 2), Cell::Boolean(n < 9), Cell::Word(["a", "b"][n as usize % 2]), Cell::Text("c")]
        };
        let folder = tempfile::tempdir().unwrap();
        let (path, schema) = (folder.path().join("test"), Schema { cycle: &[], varied: &[], ..SCHEMA });
        let mut writer = Writer::create(AtomicFile::create(&path).unwrap(), schema, &[], "{}").unwrap();
        let mut expected = Vec::new();
        for (push, runs) in (0..).zip(&pushes) {
            let key = [Cell::Integer(push)];
            writer.push_kinds(&key, runs.iter().copied(), cells).unwrap();
            if push == 1 && writer.rows > 0 {
                writer.end_group().unwrap();
            }
            for &(kind, count) in runs {
                expected.extend(vec![key.iter().chain(&cells(kind)).map(field).collect::<Vec<_>>(); count]);
            }
        }
        writer.finish().unwrap().commit().unwrap();
        prop_assert_eq!(read(&path), expected);
    }
}
