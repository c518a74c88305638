# Models of transformers, and Trainer runs
overview_model = Model
verdict_inference_of_model = Inference
train_group_memory = Precision and speed
train_group_generation = Generation
error_archive_cut = it is cut short, before the end that torch.save writes
    .fix = Copy it again from its source, or use another checkpoint.
error_not_of_torch = it does not begin like a file that torch.save writes
    .fix = Copy it again from its source, or use another checkpoint.
error_bad_arguments = it is cut or damaged, or does not hold a Trainer's arguments within 4 MB and 200,000 values
    .fix = Copy it from another checkpoint of this run. A resume does not need it.

# End tokens
finding_never_stops = The model will not stop generating: it ends an answer with { $token } (id { $id }), but eos_token_id is { $stops }.
    .fix = List { $id } in eos_token_id in generation_config.json, which takes one id or a list of them.
finding_turn_end_unheeded = The chat template ends an answer with { $token } (id { $id }), but eos_token_id is { $stops }. A model that was trained on these chats will run on past the end of its turn.
    .fix = List { $id } in eos_token_id in generation_config.json. A base model that only continues text needs nothing.
finding_end_token_unheeded = Chats stop, but plain text may not: the tokenizer ends it with { $token } (id { $id }), and eos_token_id is { $stops }.
    .fix = List { $id } in eos_token_id in generation_config.json, which takes one id or a list of them.
finding_turn_without_end = The chat template writes no special token after an answer. A model that was trained on these chats has not learnt to stop.
    .fix = End each answer with eos_token in the template, or use the tokenizer that the template was written for.
finding_chat_template_unusable = The chat template cannot be used: { $cause }. Whether the model stops after an answer is not known.
    .fix = Mend it, or copy it from another checkpoint or from the base model.
finding_end_unknown = The files do not name both the token that ends a text and the one that generation waits for, so whether it stops is not known.
    .fix = Set eos_token in tokenizer_config.json and eos_token_id in generation_config.json.
finding_generation_config_unusable = The generation config cannot be loaded: { $cause }. transformers passes over it in silence, and takes config.json's settings.
    .fix = Mend it as UTF-8 without a BOM, or copy it from another checkpoint.

# The vocabulary
finding_vocab_size_differs = vocab_size is { $size }, but { $tensor } has { $rows } rows, so loading raises an error.
    .fix = Set vocab_size to the number of rows, or use the weights that were saved with this config.
finding_tokenizer_too_small = The tokenizer has only { $tokens } ids for the { $rows } rows of { $tensor }. If it is another model's, nothing is raised and the output is garbage.
    .fix = Use the tokenizer that the model was trained with. If this is the one, the spare rows only cost memory.
finding_tokenizer_absent = No tokenizer lies beside the model, so its ids and its end token were not checked.
    .fix = Save it there with tokenizer.save_pretrained, or name it with trainscope check --vocab.
finding_tokenizer_unread = The tokenizer was not checked, because Trainscope cannot read it: { $cause }.
    .fix = This is harmless if transformers loads it. A tokenizer.json can be checked.
finding_padding_beyond_embedding = pad_token_id is { $id }, but the embedding has only { $rows } rows, so loading or a padded batch raises an error.
    .fix = Set it to a token that the model has, or resize the embedding.
finding_padding_differs = pad_token_id is { $id } here and { $other } in the model's other files. A single prompt gets the same answer.
    .fix = Set them alike, if batches are padded.

# Weights and adapters
finding_model_unverified = The tensors of this kind of model are not known from its config, so a missing or misshapen one could go unnoticed.
    .fix = Check it beside the other checkpoints of its run, or load it once and read the warnings of transformers.
finding_shards_unused = The folder has both model.safetensors and an index of shards. transformers loads the single file, even if the shards are newer.
    .fix = Remove whichever is left from an earlier save.
finding_adapter_without_effect = The adapter is empty, or all its lora_B matrices are zero, so the model answers as its base does.
    .fix = Use another checkpoint. Under DeepSpeed ZeRO-3 or FSDP, gather the weights before saving.
finding_adapter_of_other_base = The adapter and its base do not fit at { $module }: one of them lacks it, or has it in another size.
    .fix = Set base_model_name_or_path in adapter_config.json to the model that it was trained on.
finding_adapter_resizes = The adapter's embedding has { $rows } rows and its base's has { $base_rows }, so PeftModel.from_pretrained raises an error on the base as it is.
    .fix = Call resize_token_embeddings on the base first, or load it with AutoPeftModel.
finding_base_model_unnamed = The adapter does not name its base model, so it was not checked against it.
    .fix = Set base_model_name_or_path in adapter_config.json.

evidence_vocabulary = The tokenizer's { $tokens } ids, against the embedding
evidence_end_token = Whether generation stops at { $token }
evidence_adapter = The adapter's modules and sizes, against its base
unchecked_end_learnt = Whether training taught it to write its end token: that is its padding token too, which some data collators leave out of the loss
