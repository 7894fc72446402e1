use std::process::ExitCode;

// A run makes many small allocations on several threads, and ends before any reuse could pay.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let env = kitroute::Env::new(
        std::env::current_dir().unwrap_or_default(),
        std::env::vars_os(),
    );
    kitroute::run(env, std::env::args_os())
}
