//! What whole processes cost.

use std::{
    fs, io,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use wait4::Wait4;

/// What running some commands one after the other costs.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// By the clock, in milliseconds.
    pub elapsed: f64,
    /// Of all cores, in milliseconds.
    pub cpu: f64,
    /// At the peak, in MiB.
    pub memory: f64,
}

/// `program` with `arguments`, which spaces separate, to be run in `folder`.
pub fn command(program: impl AsRef<Path>, arguments: &str, folder: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(arguments.split(' ')).current_dir(folder).stderr(Stdio::null());
    command
}

/// Whether `program` is installed. If not, it says which benchmark is skipped.
pub fn is_installed(program: &str, benchmark: &str) -> bool {
    let is_there = Command::new(program).arg("--help").output().is_ok();
    if !is_there {
        println!("SKIPPED: the benchmark of {benchmark} needs {program}");
    }
    is_there
}

/// Writes a file below `root`, with the folders that it needs.
///
/// # Errors
///
/// If it cannot be written.
pub fn write(root: &Path, name: &str, text: &str) -> io::Result<()> {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    fs::write(path, text)
}

fn cost_of(commands: &mut [Command]) -> io::Result<Cost> {
    let (mut cost, start) = (Cost::default(), Instant::now());
    for command in commands {
        let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
        if !matches!(ended.status.code(), Some(0 | 1)) {
            return Err(io::Error::other(format!("{command:?} failed")));
        }
        cost.cpu += (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3;
        cost.memory = cost.memory.max(ended.rusage.maxrss as f64 / f64::from(1 << 20));
    }
    Ok(Cost { elapsed: start.elapsed().as_secs_f64() * 1e3, ..cost })
}

/// The least cost of each of two series of commands. They take turns, so that a busy machine slows both.
///
/// # Errors
///
/// If a command cannot be run, or ends with another status than 0 or 1.
pub fn race(rounds: usize, mut contestants: [Vec<Command>; 2]) -> io::Result<[Cost; 2]> {
    let mut best = [Cost { elapsed: f64::MAX, cpu: f64::MAX, memory: f64::MAX }; 2];
    for _ in 0..rounds {
        for (best, commands) in best.iter_mut().zip(&mut contestants) {
            let Cost { elapsed, cpu, memory } = cost_of(commands)?;
            *best = Cost {
                elapsed: best.elapsed.min(elapsed),
                cpu: best.cpu.min(cpu),
                memory: best.memory.min(memory),
            };
        }
    }
    Ok(best)
}
