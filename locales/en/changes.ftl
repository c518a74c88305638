corpus_changed = The corpus has changed since it was counted.
corpus_count_again = Count again
dumps_changed = These files have changed since they were read.
dumps_read_again = Read them again
prompts_forget_tokenizer = Forget the chosen tokenizer
