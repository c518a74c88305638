tokens_count = { $count ->
        [one] { $count } token
       *[other] { $count } tokens
    }
column_id = Id
column_bytes = Bytes
column_token = Token
column_spelling = In the vocabulary
format_tokenizer_json = tokenizer.json
format_vocab_merges = vocab.json with merges
format_gguf = GGUF
format_tekken = tekken.json
format_tiktoken = tiktoken ranks
format_wordpiece = WordPiece
format_sentencepiece = SentencePiece
format_characters = by character
format_words = by word
runner_engine = byte-level BPE
runner_character_bpe = BPE over characters
runner_word_piece = WordPiece
runner_unigram = Unigram
runner_library = run by the tokenizers library, which is slower
pattern_named = { $name } split
vocabulary_saved = { $count } tokens, saved as { $path }
oddity_missing_bytes = No token for { $count ->
        [one] { $count } byte, which is
       *[other] { $count } bytes, which are
    } dropped from text: { $bytes }
oddity_duplicate_tokens = { $count ->
        [one] { $count } token repeats
       *[other] { $count } tokens repeat
    } an earlier one, first at id { $first }
oddity_shared_ids = { $count ->
        [one] { $count } token shares
       *[other] { $count } tokens share
    } an id with another, first at id { $first }
oddity_empty_tokens = { $count ->
        [one] { $count } token is
       *[other] { $count } tokens are
    } empty, first at id { $first }
oddity_id_gaps = { $count ->
        [one] { $count } id has
       *[other] { $count } ids have
    } no token, first id { $first }
oddity_length_settings = The file asks for truncation or padding; both are off here, so that counts are true

demo_text = Pick up the red cube and place it in the box. 把红色方块放进盒子里，然后喝杯咖啡。<|endoftext|>
shelf_add = Add a vocabulary
shelf_empty = No vocabulary is loaded
shelf_formats = Open a tokenizer.json, GGUF model, tokenizer.model, tekken.json, vocab.json with merges.txt, .tiktoken or vocab.txt, or a folder that holds one
shelf_open = Open a file or folder…
shelf_open_title = Open a vocabulary
shelf_download = Download from the Hugging Face Hub
shelf_repository = Repository, such as openai-community/gpt2
shelf_cached = Already in your Hub cache
pattern_pick = Pick a split pattern
playground_text = Try text
playground_decode = Decode ids
playground_browse = Browse tokens
playground_hint = Type or paste text
playground_specials = Recognise special tokens
playground_add_special = Add BOS/EOS
playground_show_text = Text
playground_show_ids = Ids
playground_clear = Clear the text
playground_open_text = Open a text file
playground_copy_ids = Copy the ids
playground_size = { $characters ->
        [one] { $characters } character
       *[other] { $characters } characters
    } · { $bytes ->
        [one] { $bytes } byte
       *[other] { $bytes } bytes
    }
playground_ratios = { $bytes } bytes and { $characters } characters per token
playground_library = { $name } is run by the tokenizers library, which is slower
playground_click = Click a token to see its merges
playground_differences = Underlined where they cut differently
playground_unknown = Not in the vocabulary: the model sees the unknown token
playground_dropped = No token stands for this text
merges_title = Merges in { $name }
merges_start = Not merged yet; { $total ->
        [one] { $total } merge follows
       *[other] { $total } merges follow
    }
merges_step = Merge { $step } of { $total }, rank { $rank }
merges_next = Next merge
merges_previous = Previous merge
merges_whole = This piece is a token itself, so the tokenizer takes it whole
merges_added = This is an added token: it is matched whole, before any merge
merges_other_model = Merges can be shown for BPE only
decode_hint = Paste ids, such as [15496, 995]
decode_use = Use as the playground's text
browse_search = Search by text or id
pattern_needed = This file does not say how text is split before merging. Pick the pattern that its model was trained with.
