# Chats: in the playground, in `tokenize --chat` and in a dataset's figures.

chat_opening = Template's opening
chat_message = { $number } · { $role }
chat_closing = Template's closing
chat_turn = Turn
chat_tokens = Tokens
chat_trained = Trained on
chat_bos_doubled = The tokens begin with BOS twice. The template writes its own, so tokenize its text without adding special tokens.
