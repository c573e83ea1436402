//! The manual's examples, as they stand on its pages.

use super::{Home, assert_says, finished_game};

const PAGES: [&str; 3] = [
    include_str!("../../../docs/play.md"),
    include_str!("../../../docs/analysis.md"),
    include_str!("../../../docs/war.md"),
];

fn blocks(language: &str) -> impl Iterator<Item = &str> {
    let fenced = PAGES.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn every_command_works() {
    let home = Home::new();
    finished_game(&home);
    home.write("position.json", blocks("json").next().unwrap());
    let commands: Vec<_> = blocks("sh").flat_map(str::lines).collect();
    assert!(commands.len() >= 10);
    for line in commands {
        home.ok(line.strip_prefix("peace ").unwrap(), "flip\npass\n");
    }
}

/// A `console` block is a command and a part of what it prints; a move follows each prompt.
#[test]
fn every_transcript_is_what_the_command_prints() {
    assert!(blocks("console").count() >= 3);
    for block in blocks("console") {
        let (command, printed) = block.split_once('\n').unwrap();
        let typed: Vec<_> =
            printed.lines().filter_map(|line| line.strip_prefix("Your move> ")).collect();
        let out = Home::new().ok(command.strip_prefix("$ peace ").unwrap(), &typed.join("\n"));
        printed.split("...\n").for_each(|part| assert_says(&out, part));
    }
}
