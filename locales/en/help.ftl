help_heading_usage = Usage:
help_heading_commands = Commands
help_heading_arguments = Arguments
help_heading_options = Options
help_heading_examples = Examples:
help_unknown_language = the languages are en and zh-CN
help_any_help = Print this help
help_any_version = Print the version
help_any_lang = The language; by default the system's
help_any_json = Print JSON, for scripts
help_any_path = A run, anything inside one, or a folder of runs
help_any_run = A run or anything inside one; a step folder selects its checkpoint

help = A dashboard for LeRobot runs, checkpoints, tokenizers and datasets. Without a command it opens the window.
help_examples = trainscope outputs/train
help_paths = Runs, tokenizers, datasets, logs or dumps to open
help_demo = Open the built-in samples
help_page = The page or tab to start on
help_completions = Print a completion script for a shell
help_completions_examples = source <(trainscope completions bash)
help_completions_shell = The shell
help_inspect = List runs, their checkpoints and their parameters
help_inspect_examples = trainscope inspect outputs/train/act_cube/checkpoints/last
help_watch = Print a line for each checkpoint and for each change
help_watch_examples = trainscope watch outputs/train --json
help_watch_poll = Use no file events, only polling
help_any_vocab = A vocabulary file, a folder that holds one, or a repository in the Hub cache
help_any_pattern = The split pattern, for a vocabulary file that names none
help_tokenize = Turn text into tokens
help_tokenize_examples = trainscope tokenize tokenizer.json "Pick up the cube"
help_tokenize_text = The text; without it or a file, standard input
help_tokenize_file = Take a whole file as one text
help_tokenize_jsonl = Take the `text` of each row
help_tokenize_add_special = Add BOS and EOS where the tokenizer has them
help_tokenize_specials_as_text = Treat special tokens in the text as plain text
help_tokenize_count = Print only the number of tokens
help_vocab = List, download, build and compare vocabularies
help_vocab_examples = trainscope vocab compare gpt2/ qwen/ --corpus corpus.txt
help_vocab_list = Print every token, in the order of the ids
help_vocab_list_examples = trainscope vocab list tokenizer.json
help_vocab_download = Download a tokenizer into the Hub cache
help_vocab_download_examples = trainscope vocab download openai-community/gpt2
help_vocab_download_repository = The repository's name on the Hub
help_any_field = The field or column that holds the text
help_any_document = What one document of a plain text file is
help_any_encoding = The encoding, such as gbk; by default UTF-8
help_any_corpus = Text files, or folders of them
help_stats = Measure a corpus or a LeRobot dataset
help_stats_examples = trainscope stats corpus.jsonl.gz --vocab tokenizer.json --seq-len 512
help_stats_paths = Text files or folders of them, or one LeRobot dataset
help_stats_vocab = The vocabulary; without one, a token is a character
help_stats_seq_len = The sequence length, or none for one sample per document
help_stats_threads = How many threads; by default one for each core
help_vocab_build = Build a vocabulary from a corpus
help_vocab_build_examples = trainscope vocab build corpus.txt --kind bpe --size 8000 -o tokenizer.json
help_vocab_build_kind = By character (as Keras), by word (as d2l), or byte-level BPE
help_vocab_build_output = A .json file gets a tokenizer.json; any other, one token per line
help_vocab_build_min_freq = Leave out what occurs less often
help_vocab_build_reserved = A token to put first; may be repeated
help_vocab_build_split = What --kind word counts
help_vocab_build_letters_only = Keep only A-Z, in lower case (not for BPE)
help_vocab_build_size = The most tokens; for BPE 8000 by default
help_vocab_build_force = Replace an existing file
help_vocab_compare = Compare vocabularies, also on a corpus
help_vocab_compare_examples = trainscope vocab compare gpt2/ qwen/ --corpus corpus.txt --curve
help_vocab_compare_curve = Add the tokens needed at smaller sizes
help_metrics = Print a run's metrics, from its logs and trackers
help_metrics_examples = trainscope metrics outputs/train/act_cube --csv
help_metrics_run = A run, or one log, .wandb, event file or trainer_state.json
help_metrics_log = A further log; may be repeated
help_metrics_csv = Print every point as CSV
help_diff = Print the parameters in which runs or checkpoints differ
help_diff_examples = trainscope diff outputs/train/a outputs/train/b
help_check = Judge whether checkpoints will run on the robot and resume; exits with 1 on an error
help_check_examples =
    trainscope check outputs/train/act
    trainscope check outputs/train/act/checkpoints/last --for inference
help_check_purpose = Let only this verdict decide the exit status
help_any_dataset = The folder of the run's dataset, if it is not where the config says
help_weights = Print the figures of every tensor, and the change from another checkpoint
help_weights_examples =
    trainscope weights model.safetensors
    trainscope weights outputs/train/act --against outputs/train/act/checkpoints/020000
help_weights_run = A run, a checkpoint or a .safetensors file
help_weights_against = The earlier weights to measure the change from
help_prompts = Print each task as the policy receives it, and what is cut
help_prompts_examples =
    trainscope prompts outputs/train/smolvla
    trainscope prompts outputs/train/smolvla --task "Put the cube in the box"
help_prompts_vocab = The policy's tokenizer, if it is neither in the checkpoint nor in the Hub cache
help_prompts_task = A task to try in place of the dataset's; may be repeated
help_diverge = Find the first call at which two msprobe dumps part; exits with 1 on a root cause
help_diverge_examples =
    trainscope diverge dumps/target dumps/golden
    trainscope diverge compare_output --exclude-api Functional.dropout
help_diverge_target = The dump under test, or alone, a result of msprobe compare or a folder of them
help_diverge_golden = The reference dump
help_diverge_exclude_api = Leave out the calls whose names start with these whole parts
