corpus_changed = 语料在统计之后有了改动。
corpus_count_again = 重新统计
dumps_changed = 这些文件在读取之后有了改动。
dumps_read_again = 重新读取
prompts_forget_tokenizer = 不再使用所选的分词器
