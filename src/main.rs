use std::process::ExitCode;

fn main() -> ExitCode {
    let env = kitroute::Env::new(std::env::current_dir().unwrap_or_default(), std::env::vars_os());
    kitroute::run(env, std::env::args_os())
}
