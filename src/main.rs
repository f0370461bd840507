fn main() -> std::process::ExitCode {
    pwc::main()
}
