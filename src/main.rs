fn main() -> std::process::ExitCode {
    trainscope::internals::main()
}
