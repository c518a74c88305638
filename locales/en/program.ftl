help_any_verbose = Also print the program's own log, in detail, on stderr
error_no_window = this copy of Trainscope was built without the window
    .fix = To get it, run `cargo install --locked --path .` in the source folder, without --no-default-features. The commands in `trainscope --help` all work here.
program_log_show = Show the log
program_log_title = Trainscope's log
program_log_empty = Nothing has been logged.
program_log_file = These are the latest lines of { $path }. Access tokens and web addresses are left out.
