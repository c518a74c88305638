help_any_verbose = 同时把程序自身的详细日志输出到标准错误
error_no_window = 这份 Trainscope 在编译时未包含窗口
    .fix = 如需窗口，请在源码目录运行 `cargo install --locked --path .`，不要加 --no-default-features。`trainscope --help` 中列出的命令都可以照常使用。
program_log_show = 查看日志
program_log_title = Trainscope 日志
program_log_empty = 还没有任何日志。
program_log_file = 以下是 { $path } 的最新内容，其中不含访问令牌和网址。
