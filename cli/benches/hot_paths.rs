//! Criterion benchmarks of the work that `peace bench` times. Run them with `cargo bench`.

#[path = "../src/bench/workload.rs"]
mod workload;

use std::hint::black_box;
use std::time::Instant;

use clap::ValueEnum;
use criterion::Criterion;
use peace_env::{Game, Position, Record, Rng, Rules, Seat, View};

use workload::Workload;

/// One iteration is one unit of the workload, such as a step or a simulation.
fn time_workload(criterion: &mut Criterion, workload: Workload, players: usize) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut round = workload.prepare(Rules::standard(players).unwrap(), 1, 1).unwrap();
    let name = format!("{} {}/{players} players", workload.name(), workload.unit());
    criterion.bench_function(&name, |bencher| {
        bencher.iter_custom(|wanted| {
            one_thread.install(|| {
                let (start, mut done) = (Instant::now(), 0);
                while done < wanted {
                    done += round().expect("the round's results are right");
                }
                start.elapsed().mul_f64(wanted as f64 / done as f64)
            })
        });
    });
}

/// What a search or a learner does with a single position.
fn time_position(criterion: &mut Criterion, position: &Position) {
    let (mut copy, legal) = (position.clone(), position.legal_moves().len());
    criterion.bench_function("position/copy", |bencher| {
        bencher.iter(|| black_box(&mut copy).clone_from(black_box(position)));
        assert_eq!(&copy, position);
    });
    criterion.bench_function("position/move classes", |bencher| {
        bencher.iter(|| {
            let mut classes = 0;
            black_box(position).for_each_class(|_, _| classes += 1);
            assert!((2..legal).contains(&classes));
        });
    });
    criterion.bench_function("position/observation", |bencher| {
        bencher.iter(|| {
            let observation = black_box(position).observation(Seat(0), View::Counted).unwrap();
            assert_eq!(observation[0], 40.0 * (1.0 / 52.0));
        });
    });
}

fn time_record(criterion: &mut Criterion, mut game: Game) {
    let (mut record, mut rng) = (Record::new(game.position(), Vec::new()), Rng::new(1));
    while let Some(mv) = game.position().legal_moves().sample(&mut rng) {
        record.play(&mut game, mv, |_| {}).unwrap();
    }
    let line = serde_json::to_string(&record).unwrap();
    criterion.bench_function("record/write", |bencher| {
        bencher.iter(|| assert_eq!(serde_json::to_string(black_box(&record)).unwrap(), line));
    });
    criterion.bench_function("record/read and replay", |bencher| {
        bencher.iter(|| {
            let read: Record = serde_json::from_str(black_box(&line)).unwrap();
            assert_eq!(&read.replay().unwrap().end, game.position());
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for &workload in Workload::value_variants() {
        time_workload(&mut criterion, workload, 4);
    }
    for workload in [Workload::Rules, Workload::VecEnv] {
        time_workload(&mut criterion, workload, 100);
    }
    let game = Game::new(Rules::default(), Rng::new(1));
    time_position(&mut criterion, game.position());
    time_record(&mut criterion, game);
    criterion.final_summary();
}
