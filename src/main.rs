//! The `robocensus` command.

fn main() -> std::process::ExitCode {
    robocensus::cli::main()
}
