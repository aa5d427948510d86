//! What dpt costs at compile time, in CPU seconds of cargo and all that it starts.

use std::process::Command;

use anyhow::{Result, ensure};
use nix::sys::resource::UsageWho;
use tempfile::TempDir;

use crate::measure::{cpu_seconds, trimmed_mean};
use crate::report::{markdown, ratio, verdict};

const DPT: &str = concat!("dpt-runtime.path = '", env!("CARGO_MANIFEST_DIR"), "/../dpt-runtime'");
const RSTRUCTOR: &str = "rstructor = '0.6'";
const SERDE: &str = "serde = { version = '1', features = ['derive'] }";
const TOKIO: &str = "tokio = { version = '1', features = ['macros', 'rt-multi-thread'] }";

const FEWEST_TURNS: usize = 3;

pub fn table(skip_cold: bool) -> Result<String> {
    let mut rows = Vec::new();
    let mut row = |name: &str, [dpt, other]: [f64; 2], most: f64, of: &str| {
        let target = format!("{most} × {of}: {}", verdict(dpt / other, most));
        rows.push(vec![
            name.into(),
            format!("{dpt:.1}"),
            format!("{other:.1}"),
            ratio(dpt / other),
            target,
        ]);
    };
    if !skip_cold {
        let (seconds, [ours, theirs]) = cold()?;
        let name = format!("cold debug build of the smallest program ({ours} and {theirs} crates)");
        row(&name, seconds, 1.2, "rstructor");
    }
    let project = Project::new(&[DPT, SERDE, "schemars = '1'"])?;
    for count in [200, 2000] {
        row(
            &format!("`cargo check` of {count} types"),
            check(&project, count)?,
            2.0,
            "serde and schemars derives",
        );
    }
    Ok(markdown(&["Case", "dpt, s", "Other", "Ratio", "Target"], rows))
}

/// The mean seconds of each of two contenders, which take turns so that both meet the same noise.
fn in_turns(turns: usize, mut time: impl FnMut(usize) -> Result<f64>) -> Result<[f64; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..turns {
        for (contender, samples) in samples.iter_mut().enumerate() {
            samples.push(time(contender)?);
        }
    }
    Ok(samples.map(trimmed_mean))
}

/// The seconds that dpt's and rstructor's programs take in a new project, and their counts of crates.
fn cold() -> Result<([f64; 2], [usize; 2])> {
    let programs: [(&[&str], _); 2] = [
        (&[DPT, TOKIO], include_str!("../programs/dpt.rs")),
        (&[RSTRUCTOR, SERDE, "serde_json = '1'", TOKIO], include_str!("../programs/rstructor.rs")),
    ];
    let mut crates = [0; 2];
    let seconds = in_turns(FEWEST_TURNS, |contender| {
        let (dependencies, program) = programs[contender];
        let (seconds, log) = Project::new(dependencies)?.cargo("build", program)?;
        crates[contender] = log.matches(" Compiling ").count() - 1;
        Ok(seconds)
    })?;
    Ok((seconds, crates))
}

/// With the dependencies already checked.
fn check(project: &Project, count: usize) -> Result<[f64; 2]> {
    let attributes =
        ["#[dpt::response_schema]", "#[derive(serde::Deserialize, schemars::JsonSchema)]"];
    let programs = attributes.map(|attribute| types(attribute, count));
    project.cargo("check", "fn main() {}")?;
    let turns = (1000 / count).max(FEWEST_TURNS);
    in_turns(turns, |contender| Ok(project.cargo("check", &programs[contender])?.0))
}

/// Three structs of eight fields to each enum.
fn types(attribute: &str, count: usize) -> String {
    let item = |number: usize| match number % 4 {
        0 => format!("pub enum T{number} {{ Low, Medium, High, Unknown }}"),
        _ => format!(
            "pub struct T{number} {{\n/// Its name.\nname: String, count: u32, price: f64, active: bool, \
             tags: Vec<String>, note: Option<String>, rank: i64, part: T{} }}",
            number - 1
        ),
    };
    let items = (0..count).map(|number| format!("/// A type.\n{attribute}\n{}\n", item(number)));
    format!("#![allow(dead_code)]\nfn main() {{}}\n{}", items.collect::<String>())
}

struct Project(TempDir);

impl Project {
    fn new(dependencies: &[&str]) -> Result<Self> {
        let folder = TempDir::new()?;
        let package = "[package]\nname = 'program'\nedition = '2024'\n[[bin]]\nname = 'program'\npath = 'main.rs'";
        let manifest = format!("{package}\n[dependencies]\n{}", dependencies.join("\n"));
        std::fs::write(folder.path().join("Cargo.toml"), manifest)?;
        let project = Self(folder);
        project.cargo("fetch", "")?;
        Ok(project)
    }

    /// The seconds that `command` took on `program`, and its log.
    fn cargo(&self, command: &str, program: &str) -> Result<(f64, String)> {
        std::fs::write(self.0.path().join("main.rs"), program)?;
        let mut cargo = Command::new("cargo");
        cargo.arg(command).current_dir(&self.0).env("CARGO_INCREMENTAL", "0");
        let start = cpu_seconds(UsageWho::RUSAGE_CHILDREN)?;
        let output = cargo.env("CARGO_TARGET_DIR", self.0.path().join("target")).output()?;
        let log = String::from_utf8(output.stderr)?;
        ensure!(output.status.success(), "cargo {command} failed:\n{log}");
        Ok((cpu_seconds(UsageWho::RUSAGE_CHILDREN)? - start, log))
    }
}
